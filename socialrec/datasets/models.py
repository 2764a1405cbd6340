"""A dataset and its tables.

An import writes its new rows in chunks under the next revision number, which no reader sees until the dataset's own
number is raised. So rows are always read through `Model.objects.of(dataset)`.
"""

from collections.abc import Iterator
from typing import Any, Self, TypeVar

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from socialrec.datasets.tables import TEXT_TYPES, tables
from socialrec.datasets.write_counts import note_deletion, note_write

FIELD_TYPES: dict[str, Any] = {
    "name": models.CharField,
    "choice": models.CharField,
    "text": models.TextField,
    "flag": models.BooleanField,
    "integer": models.IntegerField,
    "number": models.FloatField,
    "time": models.DateTimeField,
}


class Dataset(models.Model):
    name = models.SlugField(max_length=64, unique=True)
    revision = models.IntegerField(default=0, editable=False)
    changed_at = models.DateTimeField(null=True, editable=False)
    counts = models.JSONField(default=dict, editable=False, help_text="Rows per table, kept up by every write.")
    versions = models.JSONField(
        default=dict, blank=True, editable=False, help_text="Per table and per task's settings, its changes so far."
    )
    staging = models.BooleanField(default=False, editable=False, help_text="There may be unpublished rows.")
    generated = models.BooleanField(default=False, help_text="The data was generated, and describes no real people.")
    reasons_name_people = models.BooleanField(default=True, help_text="When off, reasons give counts, not names.")
    reasons_name_buyers = models.BooleanField(
        default=False, help_text="When off, a friend is named only for a rating, never for a purchase or a play."
    )
    rescore_hours = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(24 * 365)],
        help_text="Score again this often, if the data has changed. Empty means never.",
    )
    keep_events_days = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(100 * 365)],
        help_text="Older events are deleted for good, imported ones too. Empty keeps them all.",
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        """Saves the settings alone. Writing back a stale revision would hide the rows imported since."""
        if not self._state.adding:
            settings = [field.name for field in self._meta.concrete_fields if field.editable and not field.primary_key]
            options.setdefault("update_fields", settings)
        super().save(**options)


RowType = TypeVar("RowType", bound="Row")


class RowQuerySet(models.QuerySet[RowType]):
    def of(self, dataset: Dataset) -> Self:
        """The dataset's published rows."""
        return self.filter(dataset=dataset, revision__lte=dataset.revision)

    def bulk_create(self, *args: Any, **options: Any) -> list[RowType]:
        created = super().bulk_create(*args, **options)
        note_write(self.model._meta.label, len(created))
        return created

    def update(self, **values: Any) -> int:
        if updated := super().update(**values):
            note_write(self.model._meta.label, 0)
        return updated

    def delete(self) -> tuple[int, dict[str, int]]:
        return note_deletion(super().delete())

    # As Django marks its own: a manager must not offer it, or one slip would empty the table.
    delete.queryset_only = True  # type: ignore[attr-defined]


def reference(model: type[models.Model]) -> "models.ForeignKey[Any, Any]":
    """A foreign key with no constraint or index of its own: either would double the time of a large import."""
    return models.ForeignKey(model, models.CASCADE, related_name="+", db_constraint=False, db_index=False)


def column(kind: str, name: str, **wording: Any) -> Any:
    """The field that stores a column of `tables`."""
    described = tables()[kind].by_name[name]
    if described.is_reference and described.required:
        return reference(Person if described.type == "users" else Item)
    if described.is_reference:
        return models.ForeignKey(Person, models.SET_NULL, null=True, blank=True, related_name="+", db_constraint=False)
    options: dict[str, Any] = {
        "blank": described.may_be_blank,
        "null": described.may_be_blank and described.type not in TEXT_TYPES,
    }
    if described.default is not None:
        options["default"] = described.default
    if described.type == "name":
        options["max_length"] = described.max_length
    if described.type == "choice":
        options["max_length"] = max(map(len, described.choices))
        options["choices"] = [(choice, choice.title()) for choice in described.choices]
    limits = {MinValueValidator: described.minimum, MaxValueValidator: described.maximum}
    options["validators"] = [validator(limit) for validator, limit in limits.items() if limit is not None]
    return FIELD_TYPES[described.type](**options | wording)


def attributes(**wording: Any) -> Any:
    """The field that stores the further columns of a person or an item."""
    return models.JSONField(
        default=dict, blank=True, help_text="Attribute to text; a bar joins several values.", **wording
    )


def unique_key(kind: str) -> models.UniqueConstraint:
    table = tables()[kind]
    columns = [table.by_name[name].stored_as for name in table.key]
    return models.UniqueConstraint(fields=["dataset", *columns], name="%(app_label)s_%(class)s_key")


def index(*columns: str) -> models.Index:
    return models.Index(fields=["dataset", *columns])


HAS_TEXT = models.Q(text__gt="")
WRITTEN_INDEX = models.Index(fields=["dataset", "revision"], condition=HAS_TEXT, name="datasets_interaction_written")
# The index serves only a query that repeats this. Were it `> ''`, SQLite would walk that range instead of seeking.
HAS_SESSION = ~models.Q(session="")
SESSION_INDEX = models.Index(fields=["dataset", "session"], condition=HAS_SESSION, name="datasets_event_session")


class Row(models.Model):
    dataset = reference(Dataset)
    revision = models.IntegerField(default=0, editable=False)

    objects = RowQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        is_new = self._state.adding
        super().save(**options)
        note_write(self._meta.label, int(is_new))

    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        return note_deletion(super().delete(*args, **options))


def references_to(model: type[Row]) -> Iterator["models.ForeignKey[Any, Any]"]:
    """The foreign keys, in any package, that point to a person or to an item."""
    for relation in model._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel):
            yield relation.field


def key_fields(model: type[Row]) -> "list[models.Field[Any, Any]]":
    """The fields of a table's unique index, beginning with `dataset`."""
    by_name = {field.name: field for field in model._meta.concrete_fields}
    return [by_name[name] for name in model._meta.total_unique_constraints[0].fields]


class Person(Row):
    key = column("users", "id", verbose_name="id")
    name = column("users", "name")
    active = column("users", "active")
    joined = column("users", "joined")
    fans = column("users", "fans")
    elite_years = column("users", "elite_years")
    compliments = column("users", "compliments")
    profile = attributes()

    class Meta:
        constraints = [unique_key("users")]
        verbose_name_plural = "people"

    def __str__(self) -> str:
        return self.name or self.key


# A link with a negative weight is distrust, and makes nobody a friend or a fan.
FRIENDLY = models.Q(weight__isnull=True) | models.Q(weight__gte=0)


class Link(Row):
    user = column("follows", "user")
    friend = column("follows", "friend")
    weight = column("follows", "weight")

    class Meta:
        abstract = True
        constraints = [unique_key("follows")]
        indexes = [index("friend")]


class Friendship(Link):
    """Mutual, and stored once per pair, with the lower id first."""

    def clean(self) -> None:
        if self.user_id and self.friend_id and self.user.key > self.friend.key:
            self.user, self.friend = self.friend, self.user


class Follow(Link):
    """One-way: `user` follows or trusts `friend`."""


class Post(Row):
    key = column("posts", "id", verbose_name="id")
    user = column("posts", "user")
    text = column("posts", "text")
    time = column("posts", "time")

    class Meta:
        constraints = [unique_key("posts")]
        indexes = [index("user", "time"), index("time")]

    def __str__(self) -> str:
        return self.key


class Interaction(Row):
    """With text it is a document of its own, `i:` and its key. Without, it shares its post's document, if any."""

    key = column("interactions", "id", verbose_name="id")
    user = column("interactions", "user")
    to_user = column("interactions", "to_user")
    type = column("interactions", "type")
    text = column("interactions", "text")
    post = column("interactions", "post")
    time = column("interactions", "time")
    count = column("interactions", "count")
    weight = column("interactions", "weight")

    class Meta:
        constraints = [unique_key("interactions")]
        indexes = [index("user", "to_user"), index("to_user"), WRITTEN_INDEX]

    def __str__(self) -> str:
        return self.key


class Item(Row):
    key = column("items", "id", verbose_name="id")
    name = column("items", "name")
    category = column("items", "category", help_text="A vertical bar joins several.")
    owner = column("items", "owner")
    hidden = column("items", "hidden")
    profile = attributes(verbose_name="attributes")

    class Meta:
        constraints = [unique_key("items")]

    def __str__(self) -> str:
        return self.name or self.key


class Rating(Row):
    id = models.BigAutoField(primary_key=True)
    user = column("ratings", "user")
    item = column("ratings", "item")
    rating = column("ratings", "rating", help_text="Empty for a play or a purchase.")
    time = column("ratings", "time")
    helpful_votes = column("ratings", "helpful_votes")
    total_votes = column("ratings", "total_votes")

    class Meta:
        constraints = [unique_key("ratings")]
        indexes = [index("item")]


class Event(Row):
    id = models.BigAutoField(primary_key=True)
    key = column("events", "id", verbose_name="id")
    user = column("events", "user")
    item = column("events", "item")
    type = column("events", "type")
    session = column("events", "session")
    time = column("events", "time")
    count = column("events", "count")
    request = column("events", "request")

    class Meta:
        constraints = [unique_key("events")]
        indexes = [index("user"), SESSION_INDEX]

    def __str__(self) -> str:
        return self.key


class Contact(Row):
    sender = column("contacts", "sender")
    recipient = column("contacts", "recipient")
    reply = column("contacts", "reply")
    time = column("contacts", "time")

    class Meta:
        constraints = [unique_key("contacts")]
        indexes = [index("recipient")]


class Block(Row):
    user = column("blocks", "user")
    other = column("blocks", "other")

    class Meta:
        constraints = [unique_key("blocks")]
        indexes = [index("other")]


class Dismissal(Row):
    """One-way, unlike a block, and only for suggestions."""

    user = column("dismissals", "user")
    dismissed = column("dismissals", "dismissed")

    class Meta:
        constraints = [unique_key("dismissals")]
        indexes = [index("dismissed")]


class Field(Row):
    """An activity field. A dataset with none uses the paper's six."""

    name = column("fields", "name")
    seeds = column("fields", "seeds", help_text="Words typical of the field, between spaces, commas or bars.")

    class Meta:
        constraints = [unique_key("fields")]

    def __str__(self) -> str:
        return self.name


class Tombstone(models.Model):
    """Keeps an erased person from coming back. It holds keyed hashes, and no id."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    person = models.CharField(max_length=32, help_text="The hash of their id.")
    digest = models.CharField(max_length=32, help_text="The same, or that of a session or a quotation of theirs.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "digest", "person"], name="one_tombstone")]

    def __str__(self) -> str:
        return self.digest
