"""Runs one model of Surprise, implicit or Cornac. It needs only benchmarks/requirements.txt, and not socialrec.

    python item_peers.py MODEL SETTINGS_AS_JSON RATINGS.csv [PAIRS.csv]

It prints ten items for each person or, given pairs, a predicted rating for each.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

TOP = 10
# EASE inverts a dense matrix of items by items, so it gets the most popular ones alone.
EASE_ITEMS = 8000


def implicit_als(has: sparse.csr_matrix, **settings: Any) -> np.ndarray:
    from implicit.als import AlternatingLeastSquares

    # As its manual asks: it fits on threads of its own, which BLAS's would fight with.
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(random_state=0, **settings)
        model.fit(has, show_progress=False)
    return model.recommend(np.arange(has.shape[0]), has, N=TOP)[0]


def cornac_ease(has: sparse.csr_matrix, **settings: Any) -> np.ndarray:
    import cornac

    rows = has[:, :EASE_ITEMS].tocoo()
    users, items = ({index: index for index in range(size)} for size in rows.shape)
    train = cornac.data.Dataset(*rows.shape, users, items, (rows.row, rows.col, rows.data.astype(float)))
    model = cornac.models.EASE(verbose=False, **settings).fit(train)
    scores = (np.ravel(model.score(user)) - 1e9 * train.matrix[user].toarray().ravel() for user in users)
    return np.array([np.argsort(-row)[:TOP] for row in scores])


def lists(model: Callable[..., np.ndarray], ratings: pd.DataFrame, settings: dict[str, Any]) -> pd.DataFrame:
    """Every row counts as 1: the lists are judged on which items people have, whatever they thought of them."""
    user, users = pd.factorize(ratings["user"])
    items = ratings["item"].value_counts().index
    has = sparse.csr_matrix((np.ones(len(user), np.float32), (user, items.get_indexer(ratings["item"]))))
    found = model(has, **settings)
    return pd.DataFrame({"user": np.repeat(users, found.shape[1]), "candidate": items[found.ravel()]})


def surprise_ratings(name: str, ratings: pd.DataFrame, pairs: pd.DataFrame, settings: dict[str, Any]) -> pd.DataFrame:
    import surprise

    rated = ratings[["user", "item", "rating"]].dropna()
    reader = surprise.Reader(rating_scale=(rated["rating"].min(), rated["rating"].max()))
    model = getattr(surprise, name)(verbose=False, **settings)
    model.fit(surprise.Dataset.load_from_df(rated, reader).build_full_trainset())
    return pairs.assign(score=[model.predict(user, item).est for user, item in pairs.itertuples(index=False)])


def read(path: str) -> pd.DataFrame:
    ids = dict.fromkeys(["user", "item", "candidate"], "str")
    return pd.read_csv(path, dtype=ids, keep_default_na=False, na_values={"rating": [""]})


def main(model: str, settings: str, ratings: str, pairs: str = "") -> None:
    library, name = model.split()
    if library == "Surprise":
        answer = surprise_ratings(name, read(ratings), read(pairs), json.loads(settings))
    else:
        answer = lists({"implicit": implicit_als, "Cornac": cornac_ease}[library], read(ratings), json.loads(settings))
    answer.to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
