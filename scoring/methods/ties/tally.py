"""Each pair's interactions by type and field, kept to show why a tie is strong."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from scoring.methods.fields.placement import Placement
from scoring.methods.ties.interaction import Activity


@dataclass(frozen=True)
class Tally:
    types: list[str]
    fields: list[str]
    counts: sparse.csr_array  # a row per pair of `Network.counts`; a column per type and topic

    @classmethod
    def of(cls, activity: Activity, fields: Placement | None) -> Self:
        names = fields.names if fields else []
        width = len(names) + 1
        columns = activity.type * width + np.minimum(activity.topics(fields), len(names))
        shape = (activity.pairs.nnz, len(activity.type_names) * width)
        return cls(activity.type_names, names, sparse.csr_array((activity.count, (activity.pair, columns)), shape))

    def between(self, pairs: sparse.csr_array, user: int, other: int) -> dict[tuple[str, str | None], int]:
        """Counts by type and field. Each interaction counts once: in its document's best field, or else in None."""
        start, end = pairs.indptr[user : user + 2]
        row = self.counts[start + np.flatnonzero(pairs.indices[start:end] == other)]
        fields = [*self.fields, None]
        cells = zip(*np.divmod(row.indices, len(fields)), row.data, strict=True)
        return {(self.types[kind], fields[field]): int(count) for kind, field, count in cells}
