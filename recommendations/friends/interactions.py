"""The interactions between two people as the table has them now, by type and activity field."""

from collections import Counter
from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Sum, TextField, Value, When
from django.db.models.functions import Concat

from scoring.methods.ties import TASK
from scoring.models import Run
from scoring.runs.current import current_run, fitted, has_fit
from socialrec.datasets.documents import field_names
from socialrec.datasets.models import HAS_TEXT, Dataset, Interaction, Post
from socialrec.datasets.tables import INTERACTION_PREFIX


def interactions_between(dataset: Dataset, run: Run, person: int, friend: int) -> dict[str, Any]:
    """Each interaction counts once: in its document's best field, or else in None."""
    has_post = Exists(Post.objects.of(dataset).filter(key=OuterRef("post")))
    document = Case(
        When(HAS_TEXT, then=Concat(Value(INTERACTION_PREFIX), "key")),
        When(has_post, then=F("post")),
        output_field=TextField(),
    )
    # With OR in place of IN, SQLite would read all of the dataset's interactions.
    among = Interaction.objects.of(dataset).filter(user__in=[person, friend], to_user__in=[person, friend])
    between = among.filter(count__gt=0).exclude(user=F("to_user"))
    groups = between.annotate(document=document).values_list("user", "type", "document").annotate(Sum("count"))
    documents = {document for _, _, document, _ in groups if document}
    fields = _best_fields(dataset, run, documents) if documents else {}
    sent: Counter[tuple[str, str | None]] = Counter()
    received = sent.copy()
    for user, kind, key, count in groups:
        (sent if user == person else received)[kind, fields.get(key)] += count
    cells = sorted(sent | received, key=lambda cell: (cell[0], cell[1] is None, cell[1]))
    return {
        "interactions": [
            {"type": cell[0], "field": cell[1], "sent": sent[cell], "received": received[cell]} for cell in cells
        ],
        "fields_are_known": len(fields) == len(documents),
    }


def _best_fields(dataset: Dataset, run: Run, documents: set[str]) -> dict[str, str | None]:
    """By the fields method that the run's method reads, if any. Documents that it has not placed are left out."""
    placed = current_run(dataset, "fields", TASK.entry(run.method).upstream or None)
    if placed is None or not has_fit(placed):
        return {}
    names = {None, *field_names(dataset)}
    best = fitted(placed).method.best_fields(list(documents))
    return {document: field for document, field in best.items() if field in names}
