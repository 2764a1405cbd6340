"""The WeChat Moments tables of the tie-strength paper. They have no ids for posts: a like repeats its post's text."""

from collections import Counter

import pandas as pd

from socialrec.datasets.files.layouts.base import Converter, Layout, Parts, Surroundings, picked
from socialrec.datasets.files.names import match_columns
from socialrec.datasets.importing.validation import content_keys
from socialrec.datasets.importing.values import parse_text
from socialrec.datasets.tables import TIME

TYPES = {"赞": "like", "点赞": "like", "评论": "comment", "回复": "reply"}


def _timed(rows: pd.DataFrame, **headers: str) -> pd.DataFrame:
    return picked(rows, **headers, **{name: header for header, name in match_columns([TIME], list(rows)).items()})


def _post_ids(authors: pd.Series, texts: pd.Series) -> pd.Series:
    """The same for a post and for a like of it, in whichever order and import they come."""
    return content_keys(authors.str.strip(), parse_text(texts.str.strip())[0]).set_axis(texts.index)


def _posts(_: Surroundings) -> Converter:
    seen: Counter[str] = Counter()

    def numbered(key: str) -> str:
        seen[key] += 1
        return key if seen[key] == 1 else f"{key}-{seen[key]}"

    def convert(rows: pd.DataFrame) -> Parts:
        posts = _timed(rows, user="userid", text="pcontent")
        ids = _post_ids(posts["user"], posts["text"]).map(numbered).astype("str")
        yield "posts", posts.assign(id=ids, text=posts["text"].str.strip())

    return convert


def _interactions(rows: pd.DataFrame) -> Parts:
    cells = _timed(rows, user="authorid", to_user="touserid", type="type", text="icontent")
    cells["type"] = cells["type"].str.strip().str.lower().replace(TYPES)
    likes = cells[(cells["type"] == "like") & (cells["text"].str.strip() != "") & (cells["to_user"].str.strip() != "")]
    liked = pd.DataFrame({"user": likes["to_user"], "text": likes["text"].str.strip()})
    liked["id"] = _post_ids(liked["user"], liked["text"])
    # The liked post may be in no other file.
    yield "posts", liked.drop_duplicates("id")
    post = liked["id"].reindex(cells.index).fillna("")
    yield "interactions", cells.assign(post=post, text=cells["text"].mask(post != "", ""))


LAYOUTS = [
    Layout("WeChat posts", ("posts",), ("userid", "pcontent"), _posts),
    Layout(
        "WeChat interactions",
        ("interactions", "posts"),
        ("authorid", "touserid", "type", "icontent"),
        lambda _: _interactions,
        implies=("posts",),
    ),
]
