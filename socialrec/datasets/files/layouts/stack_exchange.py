"""A Stack Exchange site's data dump. Questions become posts; answers and comments become interactions under them."""

import html
import re

import pandas as pd

from socialrec.datasets.files.layouts.base import Layout, Parts, Surroundings, picked, plainly_headed
from socialrec.datasets.files.sheets import Sheet

QUESTION, ANSWER = "1", "2"
BLOCK_TAG = re.compile(r"<(?:/?(?:p|li|div|pre|blockquote|h\d|tr)|br|hr)\b[^<>]*>")
CELL_END = re.compile(r"</t[dh]>\s*")
TAG = re.compile(r"<[^<>]*>")
AUTHORLESS = "Stack Exchange: posts and comments whose author's account was deleted are left out, as are tag wikis."


def _users(rows: pd.DataFrame) -> Parts:
    yield "users", picked(rows, id="id", name="displayname", joined="creationdate", location="location")


class _Threads:
    """Knows who wrote each question and answer, which takes a first pass over Posts.xml."""

    def __init__(self, around: Surroundings) -> None:
        self.report = around.report
        folder = around.sheet.name.rpartition("/")[0]
        posts = [sheet for sheet in around.sheets if sheet.name.rpartition("/")[0] == folder and POSTS.fits(sheet)]
        if not posts:
            raise around.sheet.file.refused("Import Posts.xml with it: only that says whom each comment answers.")
        self.known = _authors_and_questions(posts[0])

    def posts(self, rows: pd.DataFrame) -> Parts:
        cells = picked(
            rows, id="id", user="owneruserid", time="creationdate", to="parentid", title="title", body="body"
        )
        cells["text"] = (cells.pop("title") + "\n" + cells.pop("body").map(_without_html).astype("str")).str.strip()
        cells = self._with_authors(cells)
        kinds = rows.loc[cells.index, "posttypeid"]
        yield "posts", cells[kinds == QUESTION].drop(columns="to")
        yield "interactions", self._interactions(cells[kinds == ANSWER], "reply", "answer-")

    def comments(self, rows: pd.DataFrame) -> Parts:
        cells = picked(rows, id="id", user="userid", time="creationdate", to="postid", text="text")
        yield "interactions", self._interactions(self._with_authors(cells), "comment", "comment-")

    def _with_authors(self, cells: pd.DataFrame) -> pd.DataFrame:
        if (cells["user"] == "").any():
            self.report.note(AUTHORLESS)
        return cells[cells["user"] != ""]

    def _interactions(self, cells: pd.DataFrame, type_name: str, prefix: str) -> pd.DataFrame:
        """An answer to someone who has left is addressed to its own author, so that its text is kept."""
        answered = self.known.reindex(cells["to"]).set_axis(cells.index).fillna("")
        to_user = answered["author"].mask(answered["author"] == "", cells["user"])
        cells = cells.drop(columns="to")
        return cells.assign(id=prefix + cells["id"], to_user=to_user, type=type_name, post=answered["question"])


def _authors_and_questions(posts: Sheet) -> pd.DataFrame:
    blocks = (plainly_headed(rows.cells) for rows in posts.rows())
    known = pd.concat(picked(block, id="id", author="owneruserid", question="parentid") for block in blocks)
    known["question"] = known["question"].mask(known["question"] == "", known["id"])
    return known.drop_duplicates("id").set_index("id")


def _without_html(body: str) -> str:
    text = html.unescape(TAG.sub("", BLOCK_TAG.sub("\n", CELL_END.sub(" ", body))))
    return "\n".join(filter(None, map(str.strip, text.splitlines())))


POSTS = Layout(
    "Stack Exchange posts", ("posts", "interactions"), ("id", "posttypeid"), lambda around: _Threads(around).posts
)
LAYOUTS = [
    Layout("Stack Exchange users", ("users",), ("id", "reputation", "displayname", "creationdate"), lambda _: _users),
    POSTS,
    Layout(
        "Stack Exchange comments",
        ("interactions",),
        ("id", "postid", "score", "text", "creationdate"),
        lambda around: _Threads(around).comments,
    ),
]
