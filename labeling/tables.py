"""The labels as tables, for import, export and the API. `settings.EXTRA_TABLES` names them."""

from labeling.models import FieldVote, TieScore
from socialrec.datasets.tables import PERSON, Column, Table

FIELD_VOTES = Table(
    "field_votes",
    FieldVote,
    (
        Column("document", True, "document_id post post_id"),
        Column("voter", True, "voter_id annotator labeler"),
        Column("field", True),
        Column("region", True, "vote"),
        Column("overrides"),
        Column("text_digest"),
    ),
    "Votes on whether a document belongs to a field.",
    "votes",
    is_label=True,
)
TIE_SCORES = Table(
    "tie_scores",
    TieScore,
    (Column("user", True, PERSON), Column("friend", True, "friend_id"), Column("score", True, "closeness")),
    "How close people say that they are to others, from 1 to 10.",
    is_label=True,
)
