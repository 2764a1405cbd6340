"""One description per table. Import, export, the API and the pages all work from these."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from django.conf import settings
from django.db.models import Field as ModelField
from django.utils.module_loading import import_string

from socialrec.datasets import models


@dataclass(frozen=True)
class Column:
    """A column of a file. Its type, default, choices and range are those of the model's field."""

    name: str
    required: bool = False
    aliases: str = ""  # other headers that mean the same, between spaces

    @property
    def stored_as(self) -> str:
        return "key" if self.name == "id" else self.name


@dataclass(frozen=True)
class Table:
    kind: str
    model: type[models.Row]
    columns: tuple[Column, ...]
    about: str
    aliases: str = ""  # other file names that mean the same, between spaces
    is_private: bool = False  # only managers read it
    is_label: bool = False  # people's own work, which is private too, and which `--replace` never removes

    @cached_property
    def fields(self) -> dict[str, "ModelField[Any, Any]"]:
        """The model's field for each column's name."""
        by_name = {field.name: field for field in self.model._meta.concrete_fields}
        return {column.name: by_name[column.stored_as] for column in self.columns}

    @cached_property
    def key(self) -> list[str]:
        """The columns that identify a row."""
        return [name for name, field in self.fields.items() if field in models.key_fields(self.model)]

    @cached_property
    def stored_key(self) -> list[str]:
        """The key as the database holds it, with primary keys for people and items."""
        return [self.fields[name].attname for name in self.key]

    @cached_property
    def key_lookups(self) -> list[str]:
        """The key as a file holds it, for a queryset."""
        return [f"{name}__key" if name in self.references else self.fields[name].name for name in self.key]

    @cached_property
    def required(self) -> list[str]:
        return [column.name for column in self.columns if column.required]

    @cached_property
    def references(self) -> dict[str, type[models.Person | models.Item]]:
        """The columns that name a person or an item, each with its model."""
        return {name: field.related_model for name, field in self.fields.items() if field.is_relation}  # type: ignore[misc]

    @cached_property
    def ids(self) -> list[str]:
        """The columns that hold ids."""
        return [name for name in self.fields if name in [*self.key, *self.references, "post"]]

    @property
    def has_profile(self) -> bool:
        """Whether further columns are kept, as profile attributes."""
        return self.model is models.Person

    @property
    def links_people(self) -> bool:
        return [self.references.get(name) for name in self.key] == [models.Person, models.Person]


SOURCE = "from from_user from_id from_node_id source source_id src"
TARGET = "to to_user to_user_id to_id to_node_id target target_id dst"
PERSON = "user_id uid person person_id member member_id customer customer_id"
ITEM = "item_id product product_id movie movie_id business_id book_id artist_id"

USER = Column("user", True, f"{PERSON} reviewer reviewer_id author author_id")
TIME = Column(
    "time",
    aliases="timestamp date datetime created created_at creation_date create_time unix_time when rated_at date_rated",
)
WEIGHT = Column("weight", aliases="strength trust trust_value")
TEXT_ALIASES = "content body message comment"
LINK = (
    Column("user", True, f"{PERSON} {SOURCE} user1 id1 node1 user_a follower follower_id truster trustor"),
    Column(
        "friend", True, f"friend_id {TARGET} user2 id2 node2 user_b followee followee_id followed following_id trustee"
    ),
    WEIGHT,
)

# People and items come first: the other tables refer to them.
OWN_TABLES = (
    Table(
        "users",
        models.Person,
        (
            Column("id", True, f"user {PERSON}"),
            Column("name", aliases="user_name display_name full_name nickname"),
            Column("active", aliases="is_active"),
            Column("joined", aliases="joined_at join_date date_joined created_at"),
            Column("fans"),
            Column("elite_years"),
            Column("compliments"),
        ),
        "People. Any further column is a profile attribute.",
        "people persons members profiles",
    ),
    Table(
        "items",
        models.Item,
        (
            Column("id", True, f"item {ITEM}"),
            Column("name", aliases="title"),
            Column("category", aliases="categories genre genres"),
            Column("owner", aliases="owner_id"),
            Column("hidden", aliases="is_hidden"),
        ),
        "The things that people rate, play or buy.",
        "products movies books artists",
    ),
    Table(
        "friendships", models.Friendship, LINK, "Mutual links, whether listed once or twice.", "friends user_friends"
    ),
    Table("follows", models.Follow, LINK, "One-way links: follow or trust.", "trust followers following"),
    Table(
        "posts",
        models.Post,
        (Column("id", True, "post_id post"), USER, Column("text", True, TEXT_ALIASES), TIME),
        "What people wrote.",
    ),
    Table(
        "interactions",
        models.Interaction,
        (
            Column("user", True, f"{PERSON} {SOURCE} author author_id sender"),
            Column("to_user", True, f"{TARGET} recipient receiver"),
            Column("type", True, "kind action"),
            Column("id", aliases="interaction_id"),
            Column("text", aliases=TEXT_ALIASES),
            Column("post", aliases="post_id"),
            TIME,
            Column("count"),
            WEIGHT,
        ),
        "Likes, comments, messages and the like, from one person to another.",
    ),
    Table(
        "ratings",
        models.Rating,
        (
            USER,
            Column("item", True, ITEM),
            Column(
                "rating", aliases="stars score rating_value my_rating your_rating user_rating liked is_liked thumbs"
            ),
            TIME,
            Column("helpful_votes", aliases="helpful"),
            Column("total_votes"),
        ),
        "Ratings of items, or plays and purchases with no rating.",
        "reviews purchases plays user_artists",
    ),
    Table(
        "contacts",
        models.Contact,
        (
            Column("sender", True, f"sender_id {SOURCE}"),
            Column("recipient", True, f"recipient_id receiver receiver_id {TARGET}"),
            Column("reply", aliases="replied response answer"),
            TIME,
        ),
        "Who approached whom, and the reply.",
        is_private=True,
    ),
    Table(
        "blocks",
        models.Block,
        (Column("user", True, f"{PERSON} blocker"), Column("other", True, "other_id blocked")),
        "People who must not be shown to each other.",
        is_private=True,
    ),
    Table(
        "fields",
        models.Field,
        (Column("name", True, "field"), Column("seeds", aliases="seed_words keywords")),
        "Activity fields and their seed words.",
    ),
)


@cache
def tables() -> dict[str, Table]:
    """Every table by kind, with those that later packages name in `settings.EXTRA_TABLES`."""
    return {table.kind: table for table in (*OWN_TABLES, *map(import_string, settings.EXTRA_TABLES))}
