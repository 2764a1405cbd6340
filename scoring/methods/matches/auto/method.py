"""Lists by the chance that both say yes."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import expit

from scoring.methods.base import Context, Ranker
from scoring.methods.community import Community
from scoring.methods.lists import Lists, merits
from scoring.methods.matches.auto.chances import Chances
from scoring.methods.matches.auto.exposure import Prices, best_places, effect
from scoring.methods.matches.auto.learning import learn_chances, overlap_alone
from scoring.methods.matches.auto.nearness import Nearness
from scoring.methods.matches.auto.overlap import Overlap
from scoring.methods.matches.auto.past import Past
from scoring.methods.matches.auto.shortlists import Shortlists, taste_groups
from scoring.methods.matches.auto.traits import Traits
from scoring.methods.matches.commas import barred_profiles
from scoring.methods.matches.history import History
from scoring.methods.matches.market import Market
from scoring.methods.matches.params import MatchParams
from scoring.methods.threads import on_threads

LEAST_CONTACTS, LEAST_OF_EACH_REPLY = 100, 10
SPREADS_SHOWN = (0, 0.25, 0.5, 0.75, 1)
LISTS_SAMPLED = 2000
USERS_PER_BLOCK = 256
NOTABLE_EFFECT = 0.15  # on a logit, for a trait to be given as a reason
NOTABLE_NEARNESS = 0.75


@dataclass(frozen=True)
class Auto(Ranker):
    """`predict` scores a pair by interest times reply. A list weighs that by nearness, and lowers it by prices.

    The evidence is the two chances (NaN if unknown), for each the candidate's trait that raises it most (or -1),
    and whether the two are near.
    """

    Params = MatchParams

    market: Market
    chances: Chances
    is_calibrated: bool
    nearness: Nearness | None
    groups: np.ndarray
    seed: int
    notes: list[str]
    prices: Prices
    spread: float = 0
    effects: tuple[dict[str, float | None], ...] = ()  # of several spreads, the chosen one among them

    @classmethod
    def fit(cls, data: Community, params: MatchParams, context: Context) -> Self:
        history = History.of(data, params.pending_days, context.now)
        market = Market.of(data, history, params)
        traits = Traits.read(data.profiles, market.attributes)
        overlap = Overlap.read(barred_profiles(data.profiles, market.commas), params.usable_pairs)
        replies = np.bincount(history.settled.positive, minlength=2)
        is_calibrated = bool(replies.sum() >= LEAST_CONTACTS and replies.min() >= LEAST_OF_EACH_REPLY)
        random, nearness = np.random.default_rng(context.seed), None
        if len(overlap) and not is_calibrated:
            chances = overlap_alone(traits, overlap)
        else:
            past, part = Past.of(data, history), context.part(0.1, 0.7)
            chances = learn_chances(past, traits, overlap, market.eligibility, is_calibrated, part)
            context.progress(0.7, "Looking for circles")
            nearness = Nearness.learn(history, chances, market.eligibility, random) if params.favour_circles else None
        turn = random.random(data.n_users, np.float32)
        method = cls(
            market=market,
            chances=chances,
            is_calibrated=is_calibrated,
            nearness=nearness,
            groups=taste_groups(chances, random),
            seed=context.seed,
            notes=_notes(history, is_calibrated, chances.overlap_alone),
            prices=Prices(np.zeros_like(turn), turn),
        )
        context.progress(0.8, "Spreading exposure")
        return method if chances.overlap_alone else method._spread_out(params.spread, random, context.threads)

    def rank(self, users: np.ndarray, top: int, threads: int = 1) -> Lists:
        by_group = users[np.argsort(self.groups[users], kind="stable")]
        blocks = np.array_split(by_group, len(users) // USERS_PER_BLOCK + 1)
        candidates, scores, *evidence = on_threads(lambda block: self._best(block, top), blocks, threads)
        row, place = np.nonzero(candidates[by_user := np.argsort(by_group)] >= 0)
        row = by_user[row]
        names = ("interest_probability", "reply_probability", "liked_trait", "welcoming_trait", "is_near")
        numbers = {name: values[row, place] for name, values in zip(names, evidence, strict=True)}
        numbers["is_filler"] = (scores[row, place] == 0) & self.chances.overlap_alone
        return Lists(by_group[row], candidates[row, place], scores[row, place], numbers)

    def predict(self, users: np.ndarray, candidates: np.ndarray) -> dict[str, np.ndarray]:
        interest, reply = self.chances.of_pairs(users, candidates)
        chances = {"reply_probability": self._shown(reply), "interest_probability": self._shown(interest)}
        return {"score": self.chances.score(interest, reply), **chances}

    def report(self) -> dict[str, Any]:
        return self.market.report(*self.notes) | {"spread": self.spread, "exposure": list(self.effects)}

    def _shown(self, logits: np.ndarray) -> np.ndarray:
        return expit(logits) if self.is_calibrated else np.full_like(logits, np.nan)

    @cached_property
    def _shortlists(self) -> Shortlists:
        return Shortlists(self.chances, self.nearness, self.market.eligibility, self.groups, self.spread, self.seed)

    def _scored(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each user's shortlist, its scores before prices (-1 for the padding), and its scores as mere pairs."""
        shortlist = self._shortlists.of(users)
        mutual = self.chances.score(*self.chances.of_shortlist(users, shortlist))
        scores = np.where(shortlist >= 0, mutual * self._nearness(users, shortlist), -1)
        return shortlist, scores.astype(np.float32), mutual

    def _nearness(self, users: np.ndarray, shortlist: np.ndarray) -> np.ndarray:
        return self.nearness.of_shortlist(users, shortlist) if self.nearness else np.ones(shortlist.shape, np.float32)

    def _best(self, users: np.ndarray, top: int) -> tuple[np.ndarray, ...]:
        """A row per user, best first, of candidates, scores and each kind of evidence."""
        from scoring.methods.matches.auto.summing import strongest

        shortlist, scores, _ = self._scored(users)
        scores = self.prices.applied(users, shortlist, scores)
        keys = np.where(shortlist >= 0, merits(scores, shortlist), -(1 << 40))
        best = best_places(keys, top)
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(keys, best, axis=1), axis=1), axis=1)
        chosen, shares = np.take_along_axis(shortlist, best, axis=1), self.chances.traits.shares
        chances = (self._shown(logits).astype(np.float32) for logits in self.chances.of_shortlist(users, chosen))
        rows = (shares.indptr, shares.indices, shares.data)
        traits = (strongest(shares[users] @ side.table, *rows, chosen, NOTABLE_EFFECT) for side in self.chances.sides)
        is_near = (self._nearness(users, chosen) > NOTABLE_NEARNESS) & bool(self.nearness)
        return chosen, np.take_along_axis(scores, best, axis=1), *chances, *traits, is_near

    def _spread_out(self, chosen: float, random: np.random.Generator, threads: int) -> Self:
        """Set prices on a sample of the lists. Where there are more, the effect is measured on another sample."""
        people = random.permutation(len(self.groups))
        setting, measuring = np.sort(people[:LISTS_SAMPLED]), np.sort(people[-LISTS_SAMPLED:])

        def try_out(spread: float) -> tuple[Prices, dict[str, float | None]]:
            trial = replace(self, spread=spread)
            shortlist, scores, _ = trial._scored(setting)
            prices = Prices.find(setting, shortlist, scores, spread, self.prices.turn)
            shortlist, scores, mutual = trial._scored(measuring)
            priced = prices.applied(measuring, shortlist, scores)
            return prices, {"spread": spread} | effect(shortlist, priced, mutual if self.is_calibrated else None)

        spreads = sorted({*SPREADS_SHOWN, chosen})
        with ThreadPoolExecutor(threads) as pool:
            prices, effects = zip(*pool.map(try_out, spreads), strict=True)
        return replace(self, spread=chosen, prices=prices[spreads.index(chosen)], effects=effects)


def _notes(history: History, is_calibrated: bool, is_overlap_alone: bool) -> list[str]:
    if not is_calibrated:
        basis = "follow the paired columns alone" if is_overlap_alone else "rest on little history"
        return [
            f"Lists {basis}, and show no chances. Those need {LEAST_CONTACTS} settled contacts, "
            f"with {LEAST_OF_EACH_REPLY} positive and {LEAST_OF_EACH_REPLY} not."
        ]
    if np.isin(history.sender, history.recipient).mean() < 0.05:
        return ["Those who send contacts hardly ever receive one, so their chance of interest could not be checked."]
    return []
