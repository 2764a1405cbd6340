"""Which items are in which category."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass(frozen=True)
class Categories:
    names: list[str]  # sorted
    members: sparse.csr_array  # categories by items

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        """From the items' `category` column, in which a vertical bar joins several.

        >>> Categories.of(pd.Series(["Bars | Food", "", "Food"])).mask("Food")
        array([ True, False,  True])
        """
        named = column[column != ""].str.split("|").explode().astype("str").str.strip()
        named = named[named != ""]
        rows, names = pd.factorize(named, sort=True)
        cells = (rows.astype(np.int32), named.index.to_numpy(np.int32))
        return cls(list(names), sparse.csr_array((np.ones(len(rows), bool), cells), shape=(len(names), len(column))))

    def mask(self, name: str) -> np.ndarray:
        """Whether each item is in the category. An unknown category is empty."""
        if name not in self.names:
            return np.zeros(self.members.shape[1], bool)
        return self.members[[self.names.index(name)]].toarray()[0]
