"""A batch of text into typed rows and faults."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import pandas as pd

from socialrec.datasets.importing.batches import Batch, Origin, text_column
from socialrec.datasets.importing.report import SHOWN, Fault, ImportRefused, Report, excerpt
from socialrec.datasets.importing.values import Checks, parse_column, parse_text
from socialrec.datasets.tables import ADDRESS, ID_LENGTH, NEEDS_ACTOR, Table

# For a row that is keyed by its content, the number of its file, within which repeats are counted; else -1.
UNNAMED_IN = "unnamed_in"
ADDS_IN = "adds_in"  # for a link whose weight adds to that of its parallel edges, the number of its file
IS_TURNED = "is_turned"  # for such a link, whether its file has the two people the other way round
BOTH_WAYS = "both_ways"
BACK = "-back"  # behind the id of an undirected interaction, for its way back
ACTOR_BYTES = 3  # of the digest of who did it, with which the id of an event begins
LACKS = "lacks_"  # before a field's name: which rows say nothing about it


@dataclass
class Checked:
    rows: pd.DataFrame  # the good ones, under the names of the model's fields
    failures: list[tuple[str, np.ndarray, str]]  # a column, the positions in the batch that fail, and the cause


@dataclass
class Validation:
    """Checks the batches of one import."""

    report: Report
    # Takes the bad rows of a batch, which are then skipped. Without it, any bad row refuses the whole import.
    set_aside: Callable[[Batch, Checked], None] | None = None
    replace: bool = False

    def rows_of(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, pd.DataFrame]]:
        """Each batch with its good rows, under the keys that they are stored by. Raises `ImportRefused` at the end."""
        file_numbers: dict[Origin, int] = {}
        self_links: Counter[str] = Counter()
        faults = self.report.faults
        for batch in batches:
            table, checked = batch.table, check(batch)
            if bad_rows := len(batch.cells) - len(checked.rows) + len(batch.broken):
                self.report.bad_rows += bad_rows
                faults += faults_of(batch, checked, SHOWN - len(faults))
                if self.set_aside:
                    self.set_aside(batch, checked)
                elif len(faults) == SHOWN:
                    break
            good = checked.rows
            if table.links_people:
                good = good[good[table.key[0]] != good[table.key[1]]]
                self_links[table.kind] += len(checked.rows) - len(good)
            file_number = file_numbers.setdefault(batch.origin, len(file_numbers))
            if batch.origin.has_parallel_edges and table.links_people and "weight" in table.by_name:
                is_turned = (good["user"] > good["friend"]) & (table.kind == "friendships")
                good = good.assign(**{ADDS_IN: np.int32(file_number), IS_TURNED: is_turned})
            yield batch, with_keys(table, with_reverses(table, good), file_number)
        if faults and self.replace and self.set_aside:
            raise ImportRefused(Fault("", "A replace cannot skip bad rows, because it would delete them."), *faults)
        if faults and not self.set_aside:
            raise ImportRefused(*faults, rows_only=not self.replace)
        for kind, count in (+self_links).items():
            self.report.note(f"{kind}: left out {count:,} from a person to themselves.")


def check(batch: Batch) -> Checked:
    table, cells = batch.table, batch.cells
    if missing := [name for name in table.required if name not in cells]:
        raise ImportRefused(Fault(batch.origin.name, f"{table.kind} needs the column {' and '.join(missing)}."))
    columns, checks = {}, {}
    for name, column in table.by_name.items():
        if name not in cells:
            continue
        values, checks[name] = parse_column(cells[name].fillna(""), column, batch.origin)
        columns[column.stored_as] = values
        if cells[name].hasnans:
            columns[LACKS + column.stored_as] = cells[name].isna()
        if column.required and not column.may_be_blank and not column.choices and values.dtype == "str":
            checks[name].append((values == "", "A value is required."))
    if table.kind == "users" and batch.origin.ids_are_addresses:  # or all who wrote "n/a" would be one person
        checks["id"].append((~columns["key"].str.fullmatch(f"({ADDRESS})?"), "{} is not an e-mail address."))
    if table.kind == "events":
        actors = [name for name in ("user", "session") if name in cells]
        if not actors:
            raise ImportRefused(Fault(batch.origin.name, "events needs the column user or session."))
        checks[actors[0]].append(((columns[actors[0]] == "") & (columns[actors[-1]] == ""), NEEDS_ACTOR))
    if table.has_profile and (attributes := [name for name in cells if name not in table.by_name]):
        columns["profile"] = _profiles(cells[attributes], checks)
    if batch.both_ways is not None:
        columns[BOTH_WAYS] = batch.both_ways
    failures = [(name, np.flatnonzero(bad), why) for name, found in checks.items() for bad, why in found if bad.any()]
    rows = pd.DataFrame(columns, copy=False)
    if failures:
        rows = rows[~np.isin(np.arange(len(rows)), np.concatenate([positions for _, positions, _ in failures]))]
    return Checked(rows.reset_index(drop=True), failures)


def faults_of(batch: Batch, checked: Checked, most: int | None = None) -> list[Fault]:
    """The batch's faults, in the order of the file."""
    faults = [fault for fault, _ in batch.broken]
    for name, positions, cause in checked.failures:
        for line, cell in batch.cells[name].iloc[positions[:most]].fillna("").items():
            faults.append(batch.origin.fault(line, name, cause.format(excerpt(cell))))
    return sorted(faults, key=lambda fault: fault.line or 0)[:most]


def with_reverses(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """Add the way back of each undirected edge."""
    if BOTH_WAYS not in rows:
        return rows
    one, other = table.references
    edges = rows[rows[BOTH_WAYS] & (rows[one] != rows[other])]
    back = edges.rename(columns={one: other, other: one})
    if IS_TURNED in back:
        back[IS_TURNED] = True
    if "key" in back:
        back["key"] = back["key"].mask(back["key"] != "", back["key"].str.slice(0, ID_LENGTH - len(BACK)) + BACK)
    return pd.concat([rows, back], ignore_index=True).drop(columns=BOTH_WAYS)


def with_keys(table: Table, rows: pd.DataFrame, file_number: int = 0) -> pd.DataFrame:
    """Give each row the key under which it is stored."""
    if table.kind == "friendships":
        user, friend = rows["user"], rows["friend"]
        return rows.assign(user=user.where(user < friend, friend), friend=friend.where(user < friend, user))
    if table.kind in ("interactions", "events"):
        keys = rows.get("key", pd.Series("", rows.index, "str"))
        unnamed = keys == ""
        content = [column for column in table.columns if column.name != "id"]
        given = rows[unnamed]
        parts = [given.get(column.name, pd.Series(column.when_absent, given.index)) for column in content]
        made = content_keys(*parts).set_axis(given.index)
        if table.kind == "events" and len(given):
            made = "c" + _actor_digests(given) + made.str.slice(1)
        keys = keys.mask(unnamed, made)
        return rows.assign(key=keys, **{UNNAMED_IN: np.where(unnamed, file_number, -1).astype(np.int32)})
    return rows


def content_keys(*columns: pd.Series) -> pd.Series:
    """An id for each row that depends on its values alone. Votes refer to these ids, so the recipe must not change."""
    first, *others = (text_column(column) for column in columns)
    for other in others:
        first = first + "\x00" + other
    return pd.Series([content_key(text) for text in first.tolist()], dtype="str")


def content_key(text: str) -> str:
    """The letter in front keeps a spreadsheet from taking an id for a number."""
    return "c" + blake2b(text.encode(), digest_size=10).hexdigest()


def _actor_digests(events: pd.DataFrame) -> pd.Series:
    """Rows are stored in the order of their ids, so this keeps a person's history on a few pages of the database."""
    user, session = (events.get(name, pd.Series("", events.index, "str")) for name in ("user", "session"))
    codes, actors = user.where(user != "", session).factorize()
    digests = [blake2b(actor.encode(), digest_size=ACTOR_BYTES).hexdigest() for actor in actors.tolist()]
    return pd.Series(pd.array(digests, dtype="str").take(codes), events.index)


def attribute_name(header: str) -> str:
    return "_".join(header.lower().split())


def _profiles(attributes: pd.DataFrame, checks: dict[str, Checks]) -> pd.Series:
    """A dictionary per row. An empty attribute removes the stored one, and a missing one (NaN) leaves it."""
    columns = []
    for name in attributes:
        values, checks[name] = parse_text(attributes[name].str.strip())
        columns.append(values.tolist())
    names = [attribute_name(name) for name in attributes]
    rows = zip(*columns, strict=True)
    given = [{name: value for name, value in zip(names, row, strict=True) if isinstance(value, str)} for row in rows]
    return pd.Series(given, attributes.index, object)
