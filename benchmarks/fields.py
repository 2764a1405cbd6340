"""Activity fields on generated documents: a first run with nothing cached, and a second with new settings."""

import numpy as np
import pandas as pd
from huggingface_hub.constants import HF_HOME

from benchmarks import harness
from socialrec.datasets.generated import generate

SIZES = {"small": {"people": 200, "posts": 2000}, "full": {"people": 20_000, "posts": 1_000_000}}
SYLLABLES = np.array([consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"])


def with_rare_words(posts: pd.DataFrame) -> pd.DataFrame:
    """Generated text has few distinct words, so each post gains a made-up name from a long tail."""
    ranks = (len(posts) ** np.random.default_rng(0).random(len(posts))).astype(int)
    digits = np.unravel_index(ranks, [len(SYLLABLES)] * 4)
    return posts.assign(text=posts["text"] + " " + list(map("".join, SYLLABLES[np.column_stack(digits)])))


def main() -> None:
    sizes = SIZES[harness.parser(__doc__).parse_args().size]
    posts = with_rare_words(generate(only=["users", "posts"], **sizes).tables["posts"])
    with harness.site(HF_HOME=HF_HOME) as site:
        # The model may be downloaded already, but no word is encoded yet.
        site.environment["XDG_CACHE_HOME"] = str(site.folder / "cache")
        site.load("large", {"posts": posts})
        first = site.run("score", "large", "--task", "fields")
        harness.report(f"Score fields (auto and three-way), {len(posts):,} documents", first)
        fields = pd.DataFrame({"name": ["pets", "diet"], "seeds": ["cat dog 宠物", ""]})
        site.run("import", "large", site.write("fields", {"fields": fields}))
        harness.report("The same with other fields and seed words", site.run("score", "large", "--task", "fields"))
        harness.report("Print every document's scores", site.run("results", "large", "fields"))


if __name__ == "__main__":
    main()
