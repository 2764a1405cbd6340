import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from scoring.methods.community import Community
from scoring.methods.matches.auto import candidates
from scoring.methods.matches.auto.folds import Activity
from scoring.methods.matches.history import History
from scoring.methods.models.logistic import fit_logistic
from socialrec.datasets.generated import generate
from tests.matches.worlds import NOW, contacts, fit, lists_of, people, planted

SKILLS = [{"wants": "wants", "offers": "offers"}]


@pytest.fixture(scope="module")
def town():
    """Generated, with the true chance of every reply. The first sixty people have lost all their contacts."""
    generated = generate(500, only=["users", "contacts"], contacts=12_000)
    data = Community.from_tables(**generated.tables)
    data = data.with_tables(contacts=data.contacts.query("sender >= 60 and recipient >= 60"))
    return data, generated.matching.reply_chances, fit("auto", data)


def couples(data, among):
    first, second = np.random.default_rng(0).integers(*among, size=(2, 8000))
    genders = data.profiles["gender"].to_numpy()
    return first[genders[first] != genders[second]], second[genders[first] != genders[second]]


def market(n_people, n_contacts, chance, seed=0):
    """Contacts between random pairs, answered with `chance(sender, recipient)`."""
    random = np.random.default_rng(seed)
    pairs = random.permuted(np.triu_indices(n_people, 1), axis=0)
    sender, recipient = pairs[:, random.choice(pairs.shape[1], n_contacts, replace=False)]
    reply = np.where(random.random(n_contacts) < chance(sender, recipient), "positive", "negative")
    return pd.DataFrame({"sender": sender + 1000, "recipient": recipient + 1000, "reply": reply})


@pytest.mark.parametrize("among", [(60, 500), (0, 60)], ids=["with a history", "with a profile only"])
def test_both_chances_are_calibrated_and_tell_pairs_apart(town, among):
    data, true_chances, method = town
    users, candidates = couples(data, among)
    predicted = method.predict(users, candidates)
    truths = {"reply": true_chances(users, candidates), "interest": true_chances(candidates, users)}
    for name, truth in truths.items():
        chances = predicted[f"{name}_probability"]
        fifths = np.array_split(np.argsort(chances), 5)
        assert [chances[fifth].mean() for fifth in fifths] == pytest.approx([truth[f].mean() for f in fifths], abs=0.08)
        assert truth[fifths[-1]].mean() > 1.5 * truth[fifths[0]].mean()
    assert predicted["score"] == pytest.approx(predicted["reply_probability"] * predicted["interest_probability"])


def test_everyone_has_a_full_list_whose_chances_are_those_predicted(town):
    data, _, method = town
    lists = method.rank(np.arange(data.n_users), 10)
    assert np.bincount(lists.user).tolist() == [10] * data.n_users
    predicted = method.predict(lists.user, lists.candidate)
    for name in ("reply_probability", "interest_probability"):
        assert lists.numbers[name] == pytest.approx(predicted[name], abs=1e-4)


def test_a_planted_rule_raises_the_reply_and_with_shuffled_replies_auto_falls_to_chance():
    tables = planted()
    whole = Community.from_tables(**tables)
    known, asked = whole.contacts.iloc[::2], whole.contacts.iloc[1::2]

    def area(replies):
        method = fit("auto", whole.with_tables(contacts=known.assign(reply=replies)))
        chances = method.predict(asked["sender"].to_numpy(), asked["recipient"].to_numpy())["reply_probability"]
        return roc_auc_score(asked["reply"] == "positive", chances), chances

    assert area(known["reply"])[0] > 0.6
    shuffled, chances = area(np.random.default_rng(0).permutation(known["reply"]))
    assert shuffled == pytest.approx(0.5, abs=0.04)
    assert chances.std() < 0.05


def test_an_attribute_that_is_off_has_no_effect():
    tables = planted(150, 2000)
    with_faith = tables | {"users": tables["users"].rename(columns={"job": "religion"})}
    without = tables | {"users": tables["users"].drop(columns="job")}
    assert lists_of("auto", with_faith) == lists_of("auto", without)
    assert lists_of("auto", with_faith, attributes={"religion": True}) != lists_of("auto", without)


def test_someone_who_has_gone_quiet_is_less_likely_to_answer():
    random = np.random.default_rng(0)
    leaves = random.uniform(0, 200, 300)
    table = market(300, 6000, lambda sender, recipient: 0.6).assign(day=random.uniform(0, 100, 6000))
    table = table[table["day"] < leaves[table["sender"] - 1000]]
    table = table.assign(
        reply=table["reply"].where(table["day"] < leaves[table["recipient"] - 1000], ""),
        time=pd.Timestamp("2024-01-01") + pd.to_timedelta(table["day"], "D"),
    )
    chances = fit("auto", {"contacts": table.drop(columns="day")}).predict(np.full(300, -1), np.arange(300))[
        "reply_probability"
    ]
    assert chances[(leaves > 60) & (leaves < 85)].mean() < 0.2
    assert chances[leaves > 100].mean() == pytest.approx(0.6, abs=0.08)


@pytest.mark.parametrize("timed", [True, False])
def test_a_fold_knows_nothing_of_the_pairs_that_it_asks_about(timed):
    tables = generate(100, only=["users", "contacts"], contacts=1500).tables
    table = tables["contacts"] if timed else tables["contacts"].drop(columns="time")
    answers = pd.DataFrame({"user": table["recipient"], "to_user": table["sender"], "type": "message"})
    data = Community.from_tables(contacts=table, interactions=answers)
    past = Activity.of(data, History.of(data, 7, NOW))
    for fold in past.folds(np.random.default_rng(0)):
        known, asked = past.split(fold)
        traces = zip(
            np.r_[known.contacts.sender, known.writer], np.r_[known.contacts.recipient, known.reader], strict=True
        )
        assert len(asked)
        assert set(map(frozenset, traces)).isdisjoint(map(frozenset, zip(asked.sender, asked.recipient, strict=True)))
        assert (fold.days_ago > 0) == timed


def test_with_no_history_the_overlap_ranks_alone_and_no_chance_is_given():
    users = people(
        ann={"wants": "Python, SQL, design", "offers": "french"},
        all={"offers": "python|sql|design"},
        back={"offers": "python; sql", "wants": "French"},
        none={"offers": "cooking"},
        one={"offers": "sql"},
    )
    assert lists_of("auto", {"users": users}, pairs=SKILLS)["ann"] == ["back", "all", "one", "none"]
    predicted = fit("auto", {"users": users}, pairs=SKILLS).predict(np.array([1, 1]), np.array([2, -1]))
    assert predicted["score"] == pytest.approx([(2 / 3 + 1) / 2, 0], abs=1e-4)
    assert np.isnan(predicted["reply_probability"]).all()


def skilled(n_people, n_skills):
    wants, offers = np.random.default_rng(0).integers(n_skills, size=(2, n_people))
    columns = {"wants": [f"skill {n}" for n in wants], "offers": [f"skill {n}" for n in offers]}
    return pd.DataFrame({"id": 1000 + np.arange(n_people), **columns}), wants, offers


def test_with_history_the_worth_of_the_overlap_is_learnt():
    users, wants, offers = skilled(300, 8)
    table = market(300, 4000, lambda sender, recipient: np.where(wants[recipient] == offers[sender], 0.8, 0.2))
    first, second = np.random.default_rng(1).integers(300, size=(2, 3000))
    chances = fit("auto", {"users": users, "contacts": table}, pairs=SKILLS).predict(first, second)["reply_probability"]
    meets = wants[second] == offers[first]
    assert (chances[meets].mean(), chances[~meets].mean()) == pytest.approx((0.8, 0.2), abs=0.06)


def test_among_many_people_the_shortlist_still_finds_those_who_offer_a_rare_want(monkeypatch):
    monkeypatch.setattr(candidates, "CANDIDATES", 20)
    users, wants, offers = skilled(400, 40)
    lists = fit("auto", {"users": users}, pairs=SKILLS).rank(np.arange(400), 3)
    assert ((wants[lists.user] == offers[lists.candidate]) | (offers[lists.user] == wants[lists.candidate])).all()


def test_among_many_people_the_candidates_lose_little(town, monkeypatch):
    data, _, _ = town

    def mean_score():
        return fit("auto", data, spread=0, favour_circles=False).rank(np.arange(data.n_users), 5).score.mean()

    exact = mean_score()
    monkeypatch.setattr(candidates, "CANDIDATES", 100)
    assert 0.85 * exact < mean_score() <= exact


@pytest.mark.parametrize("shortlist", [1000, 30])
def test_lists_keep_to_cohorts_that_no_profile_names(monkeypatch, shortlist):
    monkeypatch.setattr(candidates, "CANDIDATES", shortlist)
    monkeypatch.setattr(candidates, "PER_QUEUE", 40)
    table = market(300, 9000, lambda sender, recipient: 0.4)
    data = Community.from_tables(contacts=table[table["sender"] % 10 == table["recipient"] % 10])

    def share_in_cohort(**params):
        lists, cohorts = (
            fit("auto", data, **params).rank(np.arange(data.n_users), 5),
            data.users["id"].str[-1].to_numpy(),
        )
        return (cohorts[lists.user] == cohorts[lists.candidate]).mean()

    assert share_in_cohort() > 0.8
    assert share_in_cohort(favour_circles=False) < 0.2


def test_spreading_takes_the_popular_off_most_lists_and_gains_matches_where_time_is_short():
    openness = np.random.default_rng(0).normal(-0.5, 1.2, 300)
    data = Community.from_tables(contacts=market(300, 5000, lambda sender, recipient: expit(openness[recipient])))

    def outcome(spread):
        method = fit("auto", data, spread=spread)
        assert method.embedding is None
        exposure = np.bincount(method.rank(np.arange(300), 10).candidate, minlength=300)
        reported = next(row for row in method.report()["exposure"] if row["spread"] == spread)
        assert reported["busiest_share"] == pytest.approx(exposure.max() / 300, abs=0.01)
        return exposure.max() / 300, exposure.clip(max=30) @ expit(openness)  # each can answer thirty

    (crowded, few), (spread, more), (even, _) = outcome(0), outcome(0.5), outcome(1)
    assert crowded > 0.8
    assert even < spread < 0.3
    assert more > 2 * few


def test_item_cf_sums_cosines_over_those_already_contacted():
    rows = [("me", "x"), ("me", "y"), ("p", "x"), ("p", "z"), ("q", "y"), ("q", "z"), ("r", "z"), ("r", "w")]
    data = Community.from_tables(contacts=contacts(*rows))
    lists = fit("item-cf", data).rank(np.array([0]), 2)
    assert data.users["id"][lists.candidate[0]] == "z"
    assert lists.score[0] == pytest.approx(2 / np.sqrt(2 * 3))
    assert lists.numbers["is_filler"].tolist() == [False, True]


def test_acceptance_is_the_rate_of_positive_replies_shrunk_to_the_overall_rate():
    rows = [("a", "x", "positive"), ("b", "x", "positive"), ("a", "y", "negative"), ("b", "y", "negative")]
    rates = fit("acceptance", {"contacts": contacts(*rows)}).predict(np.zeros(3, int), np.array([2, 3, -1]))["score"]
    assert rates == pytest.approx([4.5 / 7, 2.5 / 7, 0.5])


def test_the_logistic_regression_agrees_with_scikit_learns():
    random = np.random.default_rng(0)
    columns = random.normal(size=(300, 4))
    outcomes = random.random(300) < expit(columns @ [3, -1, 0, 0.5])
    expected = LogisticRegression(C=4, fit_intercept=False, tol=1e-8).fit(columns, outcomes).coef_[0]
    assert fit_logistic([columns], outcomes, prior_deviation=2) == pytest.approx(expected, abs=1e-3)
