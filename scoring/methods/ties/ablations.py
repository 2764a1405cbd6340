"""The paper's three comparisons (section 5.3), each AFP-IH with one idea taken out."""

from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.stored_names import stored
from scoring.methods.ties.afp_ih import AfpIh
from scoring.methods.ties.network import Network
from scoring.methods.ties.regions import Region, two_way
from scoring.methods.ties.similarity import PostWords


@stored("ties.without_field_preference")
class WithoutFieldPreference(AfpIh):
    """AFP-IH-1: `WIF = 1`, and `SimF` is the cosine of the two people's post text."""

    by_field = False

    @staticmethod
    def post_similarity(data: Community, regions: list[Region], network: Network, context: Context) -> PostWords:
        from scoring.methods.fields.corpus import post_terms

        return PostWords(post_terms(data, context))


@stored("ties.without_habit")
class WithoutHabit(AfpIh):
    """AFP-IH-2: `WIH = 1`."""

    by_habit = False


@stored("ties.without_boundary")
class WithoutBoundary(AfpIh):
    """AFP-IH-3: two-way fields."""

    regions = staticmethod(two_way)
