"""A made-up history and the list that it gives. It lives in the page's address alone."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from recommendations.record import Record
from scoring.models import Run
from socialrec.accounts.policy import Policy
from socialrec.datasets.models import Dataset, Item

# The server refuses a long address.
MOST_ITEMS = 20
LISTED = 10


@dataclass(frozen=True)
class Trial:
    items: list[Item]  # oldest first
    unknown: list[str]

    @classmethod
    def of(cls, dataset: Dataset, ids: list[str]) -> "Trial":
        ids = [one for one in ids if one][-MOST_ITEMS:]
        found = {item.key: item for item in Item.objects.of(dataset).filter(key__in=ids)}
        return cls([found[one] for one in ids if one in found], [one for one in dict.fromkeys(ids) if one not in found])

    @property
    def ids(self) -> list[str]:
        return [item.key for item in self.items]

    @property
    def is_full(self) -> bool:
        return len(self.items) == MOST_ITEMS

    @property
    def query(self) -> str:
        return _query(self.ids)

    @property
    def steps(self) -> list[tuple[Item, str]]:
        """Each item, with the query string of the history without it."""
        ids = self.ids
        return [(item, _query(ids[:place] + ids[place + 1 :])) for place, item in enumerate(self.items)]

    def listed(self, policy: Policy, run: Run, person: Record | None) -> tuple[list[dict[str, Any]], str]:
        """The rows, each with how the last item moved it, and why there are none."""
        from recommendations.items.visits import visit_page

        page = visit_page(policy, run, items=self.ids, person=person, limit=LISTED)
        before = visit_page(policy, run, items=self.ids[:-1], person=person, limit=LISTED) if self.items else page
        ranks = {row["id"]: row["rank"] for row in before.rows}
        return [row | _movement(ranks.get(row["id"]), row["rank"]) for row in page.rows], page.why_empty


def _movement(before: int | None, now: int) -> dict[str, int]:
    return {"is_new": True} if before is None else {"up": max(before - now, 0), "down": max(now - before, 0)}


def _query(ids: list[str]) -> str:
    return urlencode({"item": ids}, doseq=True)
