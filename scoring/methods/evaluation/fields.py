"""Activity fields: voted regions, held out by document."""

import numpy as np
import pandas as pd

from scoring.methods.arithmetic import positions_of
from scoring.methods.evaluation.bench import Bench
from scoring.methods.evaluation.bootstrap import Draws, Resamples
from scoring.methods.evaluation.comparison import Comparison
from scoring.methods.evaluation.results import Measure, Result
from scoring.methods.evaluation.splits import fold_count, sampled
from scoring.methods.fields.placement import REGIONS, Placement
from scoring.methods.metrics import auc

F1, AUC, ACCURACY = Measure("f1", "F1"), Measure("auc", "AUC"), Measure("accuracy", "Accuracy")
ADVICE = "Collect region votes on more documents, on the Labeling page."


def evaluate(bench: Bench) -> Result:
    labels = bench.data.field_labels
    asked = sampled(labels[positions_of(labels["document"], bench.data.documents["id"]) >= 0], "document", bench.random)
    bench.require(asked["document"], ADVICE)
    resamples = Resamples(asked["document"], bench.random)
    about = "F1 and AUC are for the positive region, as means over the fields. Accuracy is over all three regions."
    comparison = Comparison("regions", "Regions", about)
    for name, rows in bench.cross_validate("field_labels", "document", asked, _placed).items():
        # A field in which nobody voted a document positive has neither figure.
        by_field = [own for _, own in rows.groupby("field") if (own["region"] == "positive").any()]
        if by_field:
            comparison.add(name, F1, _mean([f1(own, resamples) for own in by_field]))
            comparison.add(name, AUC, _mean([_auc(own, resamples) for own in by_field]))
        comparison.add(name, ACCURACY, resamples.mean((rows["placed"] == rows["region"]).set_axis(rows["document"])))
    sentence = f"The labels of {len(resamples):,} documents are held out in {fold_count(bench.data)} folds."
    return bench.result(comparison.verdict(bench.task, F1, len(resamples), "voted documents"), sentence, [comparison])


def _placed(method: Placement, labels: pd.DataFrame) -> pd.DataFrame:
    labels = labels[labels["field"].isin(method.names)]
    cells = positions_of(labels["document"], method.documents["id"]), positions_of(labels["field"], method.names)
    return labels.assign(score=method.scores[cells], placed=np.array(REGIONS)[method.regions[cells]])


def f1(rows: pd.DataFrame, resamples: Resamples) -> Draws:
    """`2 * both / (voted + placed)`: the share of the positives of either side that the other side has too."""
    voted, placed = ((rows[side] == "positive").set_axis(rows["document"]) for side in ("region", "placed"))
    return resamples.mean(pd.concat([placed[voted], voted[placed]]))


def _auc(rows: pd.DataFrame, resamples: Resamples) -> Draws:
    return resamples.metric(auc, rows["document"], rows["region"] == "positive", rows["score"])


def _mean(by_field: list[Draws]) -> Draws:
    return pd.DataFrame(by_field).mean().to_numpy()
