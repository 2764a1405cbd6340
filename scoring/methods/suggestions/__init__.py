"""People you may know: whom each person is likely to befriend or follow next."""

from scoring.methods import ties
from scoring.methods.catalogue import MethodEntry, Task

TASK = Task(
    name="suggestions",
    title="Suggestions",
    # Neither blocks, contacts nor friend scores: a list that was shaped by them could give them away.
    tables=("friendships", "follows", "posts", "interactions", "ratings", "events", "items"),
    needs=ties.TASK.needs,
    built_in=(
        MethodEntry(
            "auto",
            "auto.Auto",
            "auto",
            "Auto",
            "Learns how links form here, from shared circles, closeness, tastes, posts, profiles and who is active.",
            borrows=("matches", "items"),
        ),
        MethodEntry(
            "tie-strength",
            "tie_strength.TieStrength",
            "baseline",
            "Tie strength",
            "Those close to the person’s close friends, and those they are already in touch with.",
            upstream="auto",
        ),
        MethodEntry(
            "adamic-adar",
            "adamic_adar.AdamicAdar",
            "baseline",
            "Adamic-Adar",
            "Common friends, of whom one who knows few people counts most.",
        ),
    ),
    candidates="users",
    depth=100,
    upstream="ties",
    posts_are_minor=True,
)
