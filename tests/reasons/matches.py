"""What each reason for a match claims."""

import re
from functools import cache

import numpy as np

from scoring.task_settings import update_params
from socialrec.datasets.generated import generate
from socialrec.datasets.writing import import_frames
from tests.matches.worlds import planted
from tests.reasons.worlds import PEOPLE

LISTS = ["matches/"]
SKILLS = ["chess", "Latin", "rowing", "SQL", "yoga"]


def prepare(dataset, seed):
    """Adds paired lists, a condition, and contacts whose replies follow a rule."""
    random, market = np.random.default_rng(seed), planted(PEOPLE, 1100, rate=0.95, seed=seed)
    ids = dict(zip(market["users"]["id"], generate(PEOPLE, seed=seed).tables["users"]["id"], strict=True))
    lists = {name: [", ".join(random.choice(SKILLS, 2, replace=False)) for _ in ids] for name in ("learns", "teaches")}
    users = market["users"].replace({"id": ids}).assign(**lists, speaks=random.choice(["en", "en, zh", "zh"], PEOPLE))
    import_frames(dataset, {"users": users, "contacts": market["contacts"].replace(ids)})
    dataset.refresh_from_db()
    update_params(dataset, "matches", pairs=[{"wants": "learns", "offers": "teaches"}], agree=["speaks"], min_support=5)


@cache
def by_id(world):
    return world["users"].set_index("id").to_dict("index")


def values(world, person, attribute):
    cell = by_id(world)[person][attribute.replace(" ", "_")]
    return {value.strip().casefold() for value in re.split("[|,]", str(cell))}


def named(text):
    return set(re.split(", | and ", text.casefold()))


def has(world, person, attribute, label):
    assert attribute != "gender"
    held = values(world, person, attribute)
    if band := re.fullmatch(r"([\d.]+) to ([\d.]+)", label):
        return float(band[1]) <= float(*held) <= float(band[2])
    if knot := re.fullmatch(r"around ([\d.]+)", label):
        everyone = world["users"][attribute.replace(" ", "_")].astype(float)
        return abs(float(*held) - float(knot[1])) <= (everyone.max() - everyone.min()) / 4
    return named(label) <= held


def offers(world, person, row, reason):
    met = named(re.match("Offers (.*), which", reason["text"])[1])
    assert met <= values(world, row["id"], "teaches") & values(world, person, "learns")


def wants(world, person, row, reason):
    met = named(re.match("Wants (.*), which", reason["text"])[1])
    assert met <= values(world, row["id"], "learns") & values(world, person, "teaches")


def in_common(world, person, row, reason):
    shared = re.findall(r"(?:: |, | and )([\w ]+) \((.*?)\)", reason["text"])
    assert shared
    assert all(has(world, one, *value) for value in shared for one in (person, row["id"]))


def trait(world, person, row, reason):
    assert has(world, row["id"], *re.search(r": (.*) \((.*)\)", reason["text"]).groups())


def rule(world, person, row, reason):
    assert world.method.startswith("rules")
    sides = re.findall(r"eople whose (.*?)(?: hear yes|\.$)", reason["text"])
    for one, side in zip((person, row["id"]), sides, strict=False):
        assert all(has(world, one, *condition.split(" is ")) for condition in re.split(", | and ", side))


def fallback(world, person, row, reason):
    assert row["fallback"]
    assert values(world, person, "speaks") & values(world, row["id"], "speaks")
    pair, contacts = [person, row["id"]], world["contacts"]
    assert not (contacts["sender"].isin(pair) & contacts["recipient"].isin(pair)).any()


def method(world, person, row, reason):
    """It speaks of the ranking, and of no row of any table."""
    assert reason["text"].startswith("Ranked by")
    assert not row["fallback"]


def same_circles(world, person, row, reason):
    assert world.method == "auto"
    assert "when last scored" in reason["text"]


CLAIMS = {claim.__name__: claim for claim in (offers, wants, in_common, rule, fallback, method, same_circles)}
CLAIMS |= dict.fromkeys(["liked_trait", "welcoming_trait", "mutual_trait"], trait)
