"""A fitted method, with the stored people and items that its positions stand for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scoring.methods.stored_names import stored


@stored("keys")
@dataclass(frozen=True)
class Keys:
    """Translates between positions and primary keys. Position -1 and key 0 stand for none."""

    by_position: np.ndarray

    def __len__(self) -> int:
        return len(self.by_position)

    def keys(self, positions: ArrayLike) -> np.ndarray:
        return self._padded[np.asarray(positions, np.intp)]

    def positions(self, keys: ArrayLike) -> np.ndarray:
        first, table = self._table
        return table.take(np.asarray(keys, np.int64) - first, mode="clip")

    @cached_property
    def _padded(self) -> np.ndarray:
        return np.append(self.by_position, 0).astype(np.int32)

    @cached_property
    def _table(self) -> tuple[int, np.ndarray]:
        """Positions by key, counted from the key before the first, with -1 at both ends."""
        first, last = (int(self.by_position.min()) - 1, int(self.by_position.max())) if len(self) else (0, 0)
        table = np.full(last - first + 2, -1, np.int32)
        table[self.by_position - first] = np.arange(len(self))
        return first, table


@stored("fit")
@dataclass(frozen=True)
class Fit:
    method: Any
    users: Keys
    items: Keys
