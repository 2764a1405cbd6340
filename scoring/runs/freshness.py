"""Whether a result still stands for the dataset as it is."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings

from scoring.methods.models.text import vectors_named
from scoring.methods.registry import TASKS
from scoring.methods.steps import Step, chain
from scoring.sql import select
from socialrec.datasets.models import Dataset
from socialrec.datasets.revisions import raise_versions

STORED_AS = {"field_labels": "field_votes"}  # methods read the consensus of the votes
OUT_OF_DATE = -1  # a version that nothing ever has
FEW_POSTS = 0.001  # the share of new posts that a task passes over if its `posts_are_minor`. Convention


class Inputs(NamedTuple):
    """What a fit is given besides the data."""

    params: Mapping[str, Any]
    seed: int


def versions_read(dataset: Dataset, steps: Iterable[Step]) -> dict[str, int]:
    """The present version of each table and each task's settings that these steps, or those before them, read."""
    needed = tuple(one for step in steps for one in chain(dataset.counts, step))
    return {name: dataset.versions.get(name, 0) for name in _names_read(needed)}


def changed_since(dataset: Dataset, steps: Collection[Step], versions: Mapping[str, int]) -> list[str]:
    """Those of the names in `versions_read` whose version was another then, but for a few new posts that are minor."""
    changed = [name for name, version in versions_read(dataset, steps).items() if versions.get(name, 0) != version]
    if "posts" in changed and _has_few_new_posts(dataset, steps, versions):
        changed.remove("posts")
    return changed


def note_settings(dataset: Dataset, task: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
    """Make the task's runs stale, unless the change only spells out a default. The caller holds a transaction."""
    if before == after:
        return
    defaults = TASKS[task].default_settings()
    if defaults | dict(before) != defaults | dict(after):
        raise_versions(dataset, [settings_name(task)])


def input_hash(
    dataset: Dataset, step: Step, inputs: Mapping[Step, Inputs], earlier: Mapping[str, int] | None = None
) -> str:
    """A digest of all that a fit depends on, the fits before it included.

    A few minor posts that have come since the `earlier` versions are left out.
    """
    given, versions = [(one, inputs[one]) for one in chain(dataset.counts, step)], versions_read(dataset, [step])
    if earlier and "posts" in earlier and _has_few_new_posts(dataset, [step], earlier):
        versions["posts"] = earlier["posts"]
    described = json.dumps([versions, _text_model(), _code_digest(), given], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()


def last_event() -> int:
    """The highest primary key of an event, in any dataset."""
    return select("SELECT MAX(id) FROM datasets_event")[0][0] or 0


def settings_name(task: str) -> str:
    return f"settings of {task}"


def _has_few_new_posts(dataset: Dataset, steps: Iterable[Step], versions: Mapping[str, int]) -> bool:
    new_posts = dataset.versions.get("posts", 0) - versions.get("posts", 0)
    are_minor = all(TASKS[task].posts_are_minor and TASKS[task].entry(name).role != "plug-in" for task, name in steps)
    return are_minor and 0 < new_posts <= FEW_POSTS * dataset.counts.get("posts", 0)


def _text_model() -> list[Any]:
    """Its name and, for a file or a folder, the size and time of each file: a new model may take an old one's place."""
    if not (name := vectors_named(settings.WORD_VECTORS)):
        return []
    try:
        path = Path(name).expanduser()
        files = [file.stat() for file in [path, *sorted(path.glob("*"))] if file.is_file()]
    except (OSError, RuntimeError):  # A fit that needs it says what is wrong.
        files = []
    return [name, *((file.st_size, file.st_mtime_ns) for file in files)]


@cache
def _code_digest() -> str:
    """Of this package. A checkout is upgraded without a new version number."""
    digest = hashlib.sha256()
    for file in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()


@lru_cache(maxsize=256)
def _names_read(steps: tuple[Step, ...]) -> list[str]:
    names = {"users"}
    for task, method in steps:
        names.update(STORED_AS.get(table, table) for table in TASKS[task].tables)
        names.update(map(settings_name, (task, *TASKS[task].entry(method).borrows)))
    return sorted(names)
