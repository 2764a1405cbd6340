"""One description per table. Its model, its files, its frame and its API are all made from this. It needs no Django."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import Any, Literal

ID_LENGTH = 255
ADDRESS = r"[^@\s]+@[^@\s]+"  # an e-mail address, which a sign-up sheet has for an id
INTERACTION_PREFIX = "i:"  # before an interaction's id, in the id of its document
REGIONS = ["positive", "boundary", "negative"]
LOWEST_SCORE, HIGHEST_SCORE = 1, 10
NEEDS_ACTOR = "An event needs a user or a session."

# "users" and "items" hold ids of that table. A "name" is short text, and "text" is of any length.
Type = Literal["users", "items", "name", "text", "choice", "flag", "integer", "number", "time"]
TEXT_TYPES = ("name", "text", "choice")


@dataclass(frozen=True)
class Column:
    name: str
    type: Type = "name"
    _: KW_ONLY
    required: bool = False  # a file must have the column
    blank: bool | None = None  # whether a cell may be empty: by default, unless it is required or has a default
    aliases: str = ""  # other headers that mean the same, between spaces
    default: bool | int | None = None
    choices: tuple[str, ...] = ()
    minimum: int | None = None
    maximum: int | None = None
    max_length: int = ID_LENGTH  # of a name or an id

    @property
    def stored_as(self) -> str:
        """The model's own `id` is its primary key."""
        return "key" if self.name == "id" else self.name

    @property
    def is_reference(self) -> bool:
        return self.type in ("users", "items")

    @property
    def may_be_blank(self) -> bool:
        return self.blank if self.blank is not None else not self.required and self.default is None

    @property
    def when_absent(self) -> Any:
        return "" if self.type in TEXT_TYPES else self.default


@dataclass(frozen=True)
class Table:
    kind: str
    model_path: str
    columns: tuple[Column, ...]
    key: list[str]  # the columns that identify a row
    about: str
    aliases: str = ""  # other file names that mean the same, between spaces
    is_private: bool = False  # only managers read it
    is_label: bool = False  # people's own work, which is private too, and which `--replace` never removes

    def __hash__(self) -> int:
        return hash(self.kind)

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def required(self) -> list[str]:
        return [column.name for column in self.columns if column.required]

    @cached_property
    def references(self) -> dict[str, str]:
        """The columns that name a person or an item, each with the kind of that table."""
        return {column.name: column.type for column in self.columns if column.is_reference}

    @cached_property
    def mentions(self) -> dict[str, str]:
        """As `references`, for the columns that hold such an id as text."""
        return {"user": "users", "item": "items"} if self.kind == "events" else {}

    @cached_property
    def ids(self) -> list[str]:
        """The columns that hold ids."""
        return [
            name for name in self.by_name if name in [*self.key, *self.references, *self.mentions, "post", "session"]
        ]

    @property
    def has_profile(self) -> bool:
        """Whether further columns are kept, as attributes."""
        return self.kind in ("users", "items")

    @property
    def links_people(self) -> bool:
        return [self.references.get(name) for name in self.key] == ["users", "users"]

    # The rest is the table as the database holds it, and needs Django to be set up.

    @cached_property
    def model(self) -> Any:
        return resolve_name(self.model_path)

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The model's field for each column's name."""
        return {column.name: self.model._meta.get_field(column.stored_as) for column in self.columns}

    @cached_property
    def referenced_models(self) -> dict[str, Any]:
        return {name: tables()[kind].model for name, kind in self.references.items()}

    @cached_property
    def stored_key(self) -> list[str]:
        """The key with primary keys for people and items."""
        return [self.fields[name].attname for name in self.key]

    @cached_property
    def key_lookups(self) -> list[str]:
        """The key as a file holds it, for a queryset."""
        return [f"{name}__key" if name in self.references else self.fields[name].name for name in self.key]


SOURCE = "from from_user from_id from_node_id source source_id src"
TARGET = "to to_user to_user_id to_id to_node_id target target_id dst"
PERSON = "user_id uid person person_id member member_id customer customer_id"
ITEM = "item_id product product_id movie movie_id business_id book_id artist_id"

USER = Column("user", "users", required=True, aliases=f"{PERSON} reviewer reviewer_id author author_id")
TIME = Column(
    "time",
    "time",
    aliases="timestamp date datetime created created_at creation_date create_time unix_time when rated_at date_rated",
)
WEIGHT = Column("weight", "number", aliases="strength trust trust_value")
TEXT_ALIASES = "content body message comment"
LINK = (
    Column(
        "user",
        "users",
        required=True,
        aliases=f"{PERSON} {SOURCE} user1 id1 node1 user_a follower follower_id truster trustor",
    ),
    Column(
        "friend",
        "users",
        required=True,
        aliases=f"friend_id {TARGET} user2 id2 node2 user_b followee followee_id followed following_id trustee",
    ),
    WEIGHT,
)

OURS = "socialrec.datasets.models:"

# People and items come first: the other tables refer to them.
TABLES = (
    Table(
        "users",
        f"{OURS}Person",
        (
            Column("id", required=True, aliases=f"user {PERSON}"),
            Column("name", "text", aliases="user_name display_name full_name nickname"),
            Column("active", "flag", default=True, aliases="is_active"),
            Column("joined", "time", aliases="joined_at join_date date_joined created_at"),
            Column("fans", "integer", minimum=0),
            Column("elite_years", "integer", minimum=0),
            Column("compliments", "integer", minimum=0),
        ),
        ["id"],
        "People. Any further column is a profile attribute.",
        "people persons members profiles",
    ),
    Table(
        "items",
        f"{OURS}Item",
        (
            Column("id", required=True, aliases=f"item {ITEM}"),
            Column("name", "text", aliases="title"),
            Column("category", "text", aliases="categories genre genres"),
            Column("owner", "users", aliases="owner_id"),
            Column("hidden", "flag", default=False, aliases="is_hidden"),
        ),
        ["id"],
        "The things that people rate, play or buy. Any further column is an attribute.",
        "products movies books artists",
    ),
    Table(
        "friendships",
        f"{OURS}Friendship",
        LINK,
        ["user", "friend"],
        "Mutual links, whether listed once or twice.",
        "friends user_friends",
    ),
    Table(
        "follows",
        f"{OURS}Follow",
        LINK,
        ["user", "friend"],
        "One-way links: follow or trust.",
        "trust followers following",
    ),
    Table(
        "posts",
        f"{OURS}Post",
        (
            Column("id", required=True, aliases="post_id post"),
            USER,
            Column("text", "text", required=True, blank=True, aliases=TEXT_ALIASES),
            TIME,
        ),
        ["id"],
        "What people wrote.",
    ),
    Table(
        "interactions",
        f"{OURS}Interaction",
        (
            Column("user", "users", required=True, aliases=f"{PERSON} {SOURCE} author author_id sender"),
            Column("to_user", "users", required=True, aliases=f"{TARGET} recipient receiver"),
            Column("type", required=True, aliases="kind action"),
            Column("id", blank=False, aliases="interaction_id"),
            Column("text", "text", aliases=TEXT_ALIASES),
            Column("post", aliases="post_id"),
            TIME,
            Column("count", "integer", default=1, minimum=0),
            WEIGHT,
        ),
        ["id"],
        "Likes, comments, messages and the like, from one person to another.",
    ),
    Table(
        "ratings",
        f"{OURS}Rating",
        (
            USER,
            Column("item", "items", required=True, aliases=ITEM),
            Column(
                "rating",
                "number",
                aliases="stars score rating_value my_rating your_rating user_rating liked is_liked thumbs",
            ),
            TIME,
            Column("helpful_votes", "integer", minimum=0, aliases="helpful"),
            Column("total_votes", "integer", minimum=0),
        ),
        ["user", "item"],
        "Ratings of items, or plays and purchases with no rating.",
        "reviews purchases plays user_artists",
    ),
    Table(
        "events",
        f"{OURS}Event",
        # People and items stand as their ids, so that an event can be stored while an import holds those tables.
        (
            Column("user", aliases=f"{PERSON} visitor_id"),
            Column("item", required=True, aliases=f"{ITEM} stock_code sku track_id song_id video_id"),
            Column("type", required=True, aliases="event event_type feedback_type action kind"),
            Column("session", aliases="session_id user_session visit visit_id invoice_no order_id"),
            replace(TIME, aliases=f"{TIME.aliases} event_time played_at order_date invoice_date"),
            Column("count", "integer", default=1, minimum=0, aliases="quantity qty plays play_count listen_count"),
            Column("request", aliases="request_id"),
            Column("id", blank=False, aliases="event_id"),
        ),
        ["id"],
        "What people and signed-out visitors did with items: views, plays, purchases, dismissals and the like.",
        is_private=True,
    ),
    Table(
        "contacts",
        f"{OURS}Contact",
        (
            Column("sender", "users", required=True, aliases=f"sender_id {SOURCE}"),
            Column("recipient", "users", required=True, aliases=f"recipient_id receiver receiver_id {TARGET}"),
            Column("reply", "choice", choices=("positive", "negative"), aliases="replied response answer"),
            TIME,
        ),
        ["sender", "recipient"],
        "Who approached whom, and the reply.",
        is_private=True,
    ),
    Table(
        "blocks",
        f"{OURS}Block",
        (
            Column("user", "users", required=True, aliases=f"{PERSON} blocker"),
            Column("other", "users", required=True, aliases="other_id blocked"),
        ),
        ["user", "other"],
        "People who must not be shown to each other.",
        is_private=True,
    ),
    Table(
        "dismissals",
        f"{OURS}Dismissal",
        (Column("user", "users", required=True, aliases=PERSON), Column("dismissed", "users", required=True)),
        ["user", "dismissed"],
        "People whom someone no longer wants to have suggested.",
        is_private=True,
    ),
    Table(
        "fields",
        f"{OURS}Field",
        (Column("name", required=True, aliases="field"), Column("seeds", "text", aliases="seed_words keywords")),
        ["name"],
        "Activity fields and their seed words.",
    ),
    Table(
        "field_votes",
        "labeling.models:FieldVote",
        (
            Column(
                "document",
                required=True,
                max_length=len(INTERACTION_PREFIX) + ID_LENGTH,
                aliases="document_id post post_id",
            ),
            Column("voter", required=True, aliases="voter_id annotator labeler"),
            Column("field", required=True),
            Column("region", "choice", required=True, choices=tuple(REGIONS), aliases="vote"),
            Column("overrides", "flag", default=False),
            Column("text_digest", max_length=32),
        ),
        ["document", "voter", "field"],
        "Votes on whether a document belongs to a field.",
        "votes",
        is_label=True,
    ),
    Table(
        "tie_scores",
        "labeling.models:TieScore",
        (
            Column("user", "users", required=True, aliases=PERSON),
            Column("friend", "users", required=True, aliases="friend_id"),
            Column("score", "integer", required=True, minimum=LOWEST_SCORE, maximum=HIGHEST_SCORE, aliases="closeness"),
        ),
        ["user", "friend"],
        "How close people say that they are to others, from 1 to 10.",
        is_label=True,
    ),
)


@cache
def tables() -> dict[str, Table]:
    """Every table by kind."""
    return {table.kind: table for table in TABLES}
