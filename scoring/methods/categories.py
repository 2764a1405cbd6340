"""Which items are in which category."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.multivalued import commas_separate, split_values
from scoring.methods.stored_names import stored


@stored("categories")
@dataclass(frozen=True)
class Categories:
    names: list[str]  # sorted
    members: sparse.csr_array  # categories by items
    commas: bool = False  # whether they separate categories, for `split_values` on a cell that is read later

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        """From the items' `category` column, in which a cell may name several.

        >>> Categories.of(pd.Series(["Bars | Food", "", "Food"])).mask("Food")
        array([ True, False,  True])
        """
        distinct = column.unique().tolist()
        commas = commas_separate({"category": distinct})
        values = {cell: split_values(cell, commas) for cell in distinct}
        named = column.astype(object).map(values).explode().dropna().astype("str")
        rows, names = pd.factorize(named, sort=True)
        cells = (rows.astype(np.int32), named.index.to_numpy(np.int32))
        members = sparse.csr_array((np.ones(len(rows), bool), cells), shape=(len(names), len(column)))
        return cls(list(names), members, commas)

    def mask(self, name: str) -> np.ndarray:
        """Whether each item is in the category. An unknown category is empty."""
        if name not in self.names:
            return np.zeros(self.members.shape[1], bool)
        return self.members[[self.names.index(name)]].toarray()[0]
