"""Items: what each person will like, and how they would rate it."""

from collections.abc import Mapping

from scoring.methods.catalogue import MethodEntry, Task


def _needs(counts: Mapping[str, int]) -> str:
    return "" if counts.get("ratings") or counts.get("events") else "Import ratings, or events such as plays."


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
    ),
    candidates="items",
    depth=50,
    upstream="ties",
)
