"""Items: what each person will like, and how they would rate it."""

from collections.abc import Mapping

from scoring.methods.catalogue import MethodEntry, Task


def _needs(counts: Mapping[str, int]) -> str:
    return "" if counts.get("ratings") or counts.get("events") else "Import ratings, or events such as plays."


def _compared(name: str, what: str) -> MethodEntry:
    path, title = f"compared.{name}.{name.title()}", name.upper()
    return MethodEntry(name, path, "our reading", title, f"Our reading of {title}: {what}", "afp-ih")


TASK = Task(
    name="items",
    title="Items",
    tables=("items", "ratings", "events", "friendships", "follows", "interactions"),
    needs=_needs,
    built_in=(
        MethodEntry(
            "auto",
            "auto.method.Auto",
            "auto",
            "Auto",
            "Taste, friends and popularity, blended as this data teaches.",
            "auto",
            borrows=("influence",),
        ),
        MethodEntry(
            "srui", "srui.Srui", "published", "SRUI", "What the people nearest in the social network liked.", "afp-ih"
        ),
        MethodEntry(
            "influence",
            "popularity.InfluenceWeighted",
            "published",
            "Influence",
            "The best rated, with more say for influential reviewers.",
            borrows=("influence",),
        ),
        MethodEntry("user-cf", "user_cf.UserCf", "baseline", "User-based CF", "What people of similar taste liked."),
        MethodEntry("popularity", "popularity.Popularity", "baseline", "Popularity", "What most people have."),
        _compared("snr", "a random walk over trust, which a factorisation measures."),
        _compared("mvupl", "preferences learned from ratings, links and tags together."),
        _compared("jscr", "a factorisation, after neighbours and descriptions fill in cold cells."),
        _compared("grmc", "a factorisation in which neighbours are alike."),
    ),
    candidates="items",
    depth=50,
    upstream="ties",
    posts_are_minor=True,
)
