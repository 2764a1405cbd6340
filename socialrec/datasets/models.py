"""A dataset and its tables.

An import writes its new rows in chunks under the next revision number, which no reader sees until the dataset's own
number is raised. So rows are always read through `Model.objects.of(dataset)`.
"""

from typing import Any, Self, TypeVar

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

ID_LENGTH = 255
NOT_NEGATIVE = [MinValueValidator(0)]


class Dataset(models.Model):
    name = models.SlugField(max_length=64, unique=True)
    revision = models.IntegerField(default=0, editable=False)
    changed_at = models.DateTimeField(null=True, editable=False)
    counts = models.JSONField(default=dict, editable=False, help_text="Rows per table, kept up by every write.")
    label_edits = models.JSONField(
        default=dict, blank=True, editable=False, help_text="Per table of labels, its writes that raised no revision."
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


def reference(model: type[models.Model]) -> "models.ForeignKey[Any, Any]":
    """A foreign key with no constraint or index of its own: either would double the time of a large import."""
    return models.ForeignKey(model, models.CASCADE, related_name="+", db_constraint=False, db_index=False)


def unique(*columns: str) -> models.UniqueConstraint:
    return models.UniqueConstraint(fields=["dataset", *columns], name="%(app_label)s_%(class)s_key")


def index(*columns: str) -> models.Index:
    return models.Index(fields=["dataset", *columns])


HAS_TEXT = models.Q(text__gt="")
WRITTEN_INDEX = models.Index(fields=["dataset", "revision"], condition=HAS_TEXT, name="datasets_interaction_written")


class Row(models.Model):
    dataset = reference(Dataset)
    revision = models.IntegerField(default=0, editable=False)

    objects = RowQuerySet.as_manager()

    class Meta:
        abstract = True


def key_fields(model: type[Row]) -> "list[models.Field[Any, Any]]":
    """The fields of a table's unique index, beginning with `dataset`."""
    by_name = {field.name: field for field in model._meta.concrete_fields}
    return [by_name[name] for name in model._meta.total_unique_constraints[0].fields]


class Person(Row):
    key = models.CharField("id", max_length=ID_LENGTH)
    name = models.TextField(blank=True)
    active = models.BooleanField(default=True)
    joined = models.DateTimeField(null=True, blank=True)
    fans = models.IntegerField(null=True, blank=True, validators=NOT_NEGATIVE)
    elite_years = models.IntegerField(null=True, blank=True, validators=NOT_NEGATIVE)
    compliments = models.IntegerField(null=True, blank=True, validators=NOT_NEGATIVE)
    profile = models.JSONField(default=dict, blank=True, help_text="Attribute to text; a bar joins several values.")

    class Meta:
        constraints = [unique("key")]
        verbose_name_plural = "people"

    def __str__(self) -> str:
        return self.name or self.key


# A link with a negative weight is distrust, and makes nobody a friend or a fan.
FRIENDLY = models.Q(weight__isnull=True) | models.Q(weight__gte=0)


class Link(Row):
    user = reference(Person)
    friend = reference(Person)
    weight = models.FloatField(null=True, blank=True)

    class Meta:
        abstract = True
        constraints = [unique("user", "friend")]
        indexes = [index("friend")]


class Friendship(Link):
    """Mutual, and stored once per pair, with the lower id first."""

    def clean(self) -> None:
        if self.user_id and self.friend_id and self.user.key > self.friend.key:
            self.user, self.friend = self.friend, self.user


class Follow(Link):
    """One-way: `user` follows or trusts `friend`."""


class Post(Row):
    key = models.CharField("id", max_length=ID_LENGTH)
    user = reference(Person)
    text = models.TextField(blank=True)
    time = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [unique("key")]
        indexes = [index("user", "time")]

    def __str__(self) -> str:
        return self.key


class Interaction(Row):
    """With text it is a document of its own, `i:` and its key. Without, it shares its post's document, if any."""

    key = models.CharField("id", max_length=ID_LENGTH)
    user = reference(Person)
    to_user = reference(Person)
    type = models.CharField(max_length=ID_LENGTH)
    text = models.TextField(blank=True)
    post = models.CharField(max_length=ID_LENGTH, blank=True)
    time = models.DateTimeField(null=True, blank=True)
    count = models.IntegerField(default=1, validators=NOT_NEGATIVE)
    weight = models.FloatField(null=True, blank=True)

    class Meta:
        constraints = [unique("key")]
        indexes = [index("user", "to_user"), index("to_user"), WRITTEN_INDEX]

    def __str__(self) -> str:
        return self.key


class Item(Row):
    key = models.CharField("id", max_length=ID_LENGTH)
    name = models.TextField(blank=True)
    category = models.TextField(blank=True, help_text="A vertical bar joins several.")
    owner = models.ForeignKey(Person, models.SET_NULL, null=True, blank=True, related_name="+", db_constraint=False)
    hidden = models.BooleanField(default=False)

    class Meta:
        constraints = [unique("key")]

    def __str__(self) -> str:
        return self.name or self.key


class Rating(Row):
    id = models.BigAutoField(primary_key=True)
    user = reference(Person)
    item = reference(Item)
    rating = models.FloatField(null=True, blank=True, help_text="Empty for a play or a purchase.")
    time = models.DateTimeField(null=True, blank=True)
    helpful_votes = models.IntegerField(null=True, blank=True, validators=NOT_NEGATIVE)
    total_votes = models.IntegerField(null=True, blank=True, validators=NOT_NEGATIVE)

    class Meta:
        constraints = [unique("user", "item")]
        indexes = [index("item")]


class Contact(Row):
    class Reply(models.TextChoices):
        POSITIVE = "positive"
        NEGATIVE = "negative"

    sender = reference(Person)
    recipient = reference(Person)
    reply = models.CharField(max_length=8, choices=Reply, blank=True)
    time = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [unique("sender", "recipient")]
        indexes = [index("recipient")]


class Block(Row):
    user = reference(Person)
    other = reference(Person)

    class Meta:
        constraints = [unique("user", "other")]
        indexes = [index("other")]


class Field(Row):
    """An activity field. A dataset with none uses the paper's six."""

    name = models.CharField(max_length=ID_LENGTH)
    seeds = models.TextField(blank=True, help_text="Words typical of the field, between spaces, commas or bars.")

    class Meta:
        constraints = [unique("name")]

    def __str__(self) -> str:
        return self.name
