"""Matches: held-out contacts, to be found in the lists if they were accepted, and their replies to be predicted."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from scoring.methods.community import Community
from scoring.methods.evaluation.bench import Bench
from scoring.methods.evaluation.bootstrap import Resamples
from scoring.methods.evaluation.comparison import Comparison
from scoring.methods.evaluation.lists import ListTrial
from scoring.methods.evaluation.results import Measure, Result
from scoring.methods.evaluation.splits import HELD_OUT_SHARE, cutting_time, pair_keys, sampled, until
from scoring.methods.matches.history import History
from scoring.methods.matches.params import MatchParams
from scoring.methods.matches.rules.method import Rules
from scoring.methods.metrics import auc

AUC, BRIER = Measure("auc", "Reply AUC"), Measure("brier", "Brier score", "lower")
OBSERVED = Measure("observed", "Share of positive replies", "neither")
COVERED, SUCCESS = Measure("covered", "Senders with a rule"), Measure("success", "Success rate")
BASE_RATE = Measure("base_rate", "Rate of all contacts", "neither")
BINS = 8  # of the calibration curve. Convention
# The rules and item-based filtering give this method's chances as theirs.
BASELINE = "acceptance"


def evaluate(bench: Bench) -> Result:
    pending_days = MatchParams.among(bench.settings["matches"]).pending_days
    training, held, sentence = split(bench.data, pending_days, bench.random, bench.context.now, bench.cutting_time)
    bench.hold_out(training, held)
    active = bench.data.users["active"].to_numpy()
    wanted = held[held["positive"] & active[held["candidate"]]]
    bench.require(wanted["user"], "Import more contacts with their replies.")
    known = np.union1d(training.contacts["sender"], training.contacts["recipient"])
    about = "How high those whom a person went on to contact, and who said yes, stand in their list."
    trial = ListTrial(bench, wanted, known, active.sum(), about, "contacts")

    asked = sampled(held, "user", bench.random)
    resamples, positive = Resamples(asked["user"], bench.random), asked["positive"].set_axis(asked["user"])
    pairs = asked["user"].to_numpy(), asked["candidate"].to_numpy()
    about = "The rules paper’s experiment. The success rate is that of held-out contacts which satisfy a rule."
    rules, chances = Comparison("rules", "Rules", about), {}
    for name, method in bench.fits(training):
        trial.measure(name, method)
        chances[name] = method.predict(*pairs)["reply_probability"]
        if isinstance(method, Rules):
            senders, satisfied = resamples.units, method.book.are_satisfied(method.attributes, *pairs)
            rules.add(name, COVERED, resamples.mean(pd.Series(method.book.rule_of[senders] >= 0, senders)))
            rules.add(name, SUCCESS, resamples.mean(positive[satisfied]))
            rules.add(name, BASE_RATE, resamples.mean(positive))
    return bench.result(trial.verdict(), sentence, [*trial.comparisons, rules, *_replies(chances, positive, resamples)])


def _replies(chances: dict[str, np.ndarray], positive: pd.Series, resamples: Resamples) -> list[Comparison]:
    about = f"How well {len(positive):,} held-out replies are foreseen. A method not listed has no chance of its own."
    replies = Comparison("replies", "Replies", about)
    about = "Contacts are grouped by their predicted chance. On the diagonal, a chance means what it says."
    calibration = Comparison("calibration", "Reply calibration", about, "Predicted chance")
    for name, chance in chances.items():
        is_borrowed = name != BASELINE and np.array_equal(chance, chances.get(BASELINE, []))
        if is_borrowed or not np.isfinite(chance).all():
            continue
        replies.add(name, AUC, resamples.metric(auc, positive.index, positive, chance))
        replies.add(name, BRIER, resamples.mean((positive - chance) ** 2))
        bins = np.searchsorted(np.quantile(chance, np.arange(1, BINS) / BINS), chance)
        for rows in (bins == number for number in np.unique(bins)):
            calibration.add(name, OBSERVED, resamples.mean(positive[rows]), float(chance[rows].mean()))
    return [replies, calibration]


def split(
    data: Community,
    pending_days: float,
    random: np.random.Generator,
    now: pd.Timestamp,
    cutting_time: Callable[[pd.Series], pd.Timestamp | None] = cutting_time,
) -> tuple[Community, pd.DataFrame, str]:
    """The training data, the held-out `user`, `candidate` and `positive`, and a sentence that says which they are.

    Two people's contacts, messages and blocks each give their replies away, so they are held out together.
    """
    history, contacts = History.of(data, pending_days, now), data.contacts
    times, pairs = contacts["time"], pair_keys(contacts["sender"], contacts["recipient"])
    if history.pending.any():
        # Of the latest contacts only the answered ones have ended, and they alone would flatter the success rate.
        history = history.take(history.age >= pending_days)
        times = times[~(times > history.end - pd.Timedelta(days=pending_days))]
    if moment := cutting_time(times):
        training, which = until(data, moment), f"between people who first met after {moment:%Y-%m-%d %H:%M}"
        held = pairs.difference(pairs[~(contacts["time"] > moment)])
    else:
        held, which = pairs.unique(), "of a random fifth of the pairs"
        held = held[random.random(len(held)) < HELD_OUT_SHARE]
        training = data.with_tables(contacts=contacts[~pairs.isin(held)])
    acts, blocks = training.interactions, training.blocks
    is_earlier = acts["time"].notna() & bool(moment)
    training = training.with_tables(
        interactions=acts[is_earlier | ~pair_keys(acts["user"], acts["to_user"]).isin(held)],
        blocks=blocks[~pair_keys(blocks["user"], blocks["other"]).isin(held)],
    )
    history = history.take(pair_keys(history.sender, history.recipient).isin(held))
    asked = pd.DataFrame({"user": history.sender, "candidate": history.recipient, "positive": history.positive})
    return training, asked, f"The {len(asked):,} contacts {which} are held out."
