"""The managers' pages about the log."""

import re

from playwright.sync_api import expect

from recommendations.events import types, views
from scoring.task_settings import check_params, params_of, update_params
from socialrec.datasets.models import Dataset
from tests.browser import NARROW, assert_accessible

TOWN = "/datasets/town/"
TYPES = f"{TOWN}settings/events/"


def log(*rows):
    return [dict(zip(("user", "item", "type", "time", "session"), row, strict=False)) for row in rows]


def of_types(**counts):
    return log(*((f"p{number}", "tea", name) for name, count in counts.items() for number in range(count)))


def two_tastes():
    """Eight people play jazz and twelve play pop. Each leaves out one record."""
    tastes = {"jazz": (8, ["Davis", "Coltrane", "Monk", "Mingus"]), "pop": (12, ["Abba", "Queen", "Blur", "Oasis"])}
    return log(
        *(
            (f"{taste}{number}", item, "play", f"2024-03-{1 + number:02} 10:0{place}")
            for taste, (people, items) in tastes.items()
            for number in range(people)
            for place, item in enumerate(items)
            if place != number % 4
        )
    )


def filled(client, **changes):
    """The page's form as a browser would send it. A change is a meaning and a weight."""
    forms = client.get(TYPES).context["forms"]
    sent = {field.html_name: field.value() for form in [forms.management_form, *forms] for field in form}
    by_type = {form.type: form.prefix for form in forms}
    for name, (meaning, weight) in changes.items():
        prefix = by_type.get(name, by_type[""])
        sent |= {f"{prefix}-name": name, f"{prefix}-meaning": meaning, f"{prefix}-weight": weight}
    return {name: "" if value is None else value for name, value in sent.items()}


def stated(dataset):
    return params_of(dataset, "items")["event_types"]


def test_types_are_counted_whatever_their_case_and_the_unknown_come_first(make_dataset, signed_in, manager):
    town = make_dataset(events=of_types(play=3, Play=2, hover=1, view=7))
    update_params(town, "items", event_types={"Share": {"meaning": "positive"}})
    forms = signed_in(manager).get(TYPES).context["forms"]
    rows = [(form.type, form.events, form["meaning"].value(), form["weight"].value()) for form in forms]
    assert rows[:3] == [("hover", 1, "", None), ("view", 7, "seen", "0.2"), ("play", 5, "positive", "1")]
    assert {("share", 0, "positive", "1"), ("return", 0, "negative", "1")} < set(rows)


def test_only_what_differs_from_the_usual_is_saved_and_it_can_be_taken_back(make_dataset, signed_in, manager):
    town, client = make_dataset(events=of_types(play=1, hover=1, skip=1, scroll=1)), signed_in(manager)
    changes = {"hover": ("seen", ""), "skip": ("negative", ""), "play": ("positive", 3), "Share": ("positive", 2)}
    assert client.post(TYPES, filled(client, **changes)).status_code == 302
    assert stated(town) == {
        "hover": {"meaning": "seen", "weight": 0},
        "skip": {"meaning": "negative", "weight": 1},
        "play": {"meaning": "positive", "weight": 3},
        "share": {"meaning": "positive", "weight": 2},
    }
    check_params("items", params_of(town, "items"))
    client.post(TYPES, filled(client, play=("positive", ""), share=("", 2)))
    assert set(stated(town)) == {"hover", "skip"}


def test_a_mistake_saves_nothing(make_dataset, signed_in, manager):
    town, client = make_dataset(events=of_types(hover=1)), signed_in(manager)
    wrong = [("positive", -1), ("positive", 101), ("positive", "nan"), ("good", 1), ("", 2)]
    for change in [*({"hover": one} for one in wrong), {"share": ("", "")}, {"": ("seen", 1)}]:
        answer = client.post(TYPES, filled(client, play=("positive", 2), **change))
        assert "Nothing was saved" in answer.text, change
        assert "invalid-feedback" in answer.text, change
    assert params_of(town, "items") == {}


def test_two_managers_and_the_scale_keep_each_others_settings(make_dataset, signed_in, manager):
    town, client = make_dataset(events=of_types(play=1)), signed_in(manager)
    first, second = filled(client, play=("positive", 2)), filled(client, view=("seen", 0))
    client.post(TYPES, first)
    assert client.post(f"{TOWN}settings/scale/", {"lowest_rating": 1, "highest_rating": 10}).status_code == 302
    client.post(TYPES, second)
    assert (set(stated(town)), params_of(town, "items")["highest_rating"]) == ({"play", "view"}, 10)


def test_the_overview_names_unknown_types_to_managers_until_they_are_stated(make_dataset, signed_in, manager, reader):
    town = make_dataset(events=of_types(Play=1, hover=2))
    assert signed_in(manager).get(TOWN).context["unknown_types"] == ["hover"]
    assert "hover" not in signed_in(reader).get(TOWN).text
    update_params(town, "items", event_types={"Hover": {"meaning": "seen"}})
    assert "unknown type" not in signed_in(manager).get(TOWN).text


def test_a_long_log_is_sampled_and_its_newest_types_are_found(make_dataset, add_rows, signed_in, manager, monkeypatch):
    monkeypatch.setattr(types, "OVERVIEW_SAMPLE", 20)
    monkeypatch.setattr(views, "SAMPLE", 20)
    town = make_dataset(events=[row | {"id": f"a{number}"} for number, row in enumerate(of_types(play=199))])
    add_rows(town, events=[{"id": "z", "user": "ann", "item": "tea", "type": "hover"}])
    make_dataset("other", events=of_types(scroll=3))
    assert types.unknown_types(town) == ["hover"]
    assert "About 200 events" in signed_in(manager).get(TYPES).text


def test_only_managers_see_a_persons_events_with_those_of_their_sessions(make_dataset, signed_in, manager, reader):
    rows = log(
        ("ann", "cake", "return", "2024-03-03", "s"),
        ("ann", "tea", "secret-deed", None, ""),
        ("", "jam", "view", "2024-03-02", "s"),
        ("ann", "milk", "purchase", "2024-03-01", ""),
        ("bo", "salt", "view", "2024-03-04", "s"),
        ("", "rice", "view", "2024-03-04", "t"),
    )
    make_dataset(users={"id": ["ann"]}, events=rows)
    shown = signed_in(manager).get(f"{TOWN}people/ann/").context["events"]
    assert [(row.event.item, row.meaning) for row in shown] == [
        ("cake", "negative"),
        ("jam", "seen"),
        ("milk", "positive"),
        ("tea", "seen"),
    ]
    assert not re.search("secret-deed|Recent events|Try a history", signed_in(reader).get(f"{TOWN}people/ann/").text)


def test_a_type_is_stated_in_a_browser(open_page, make_dataset, manager):
    town = make_dataset(events=of_types(play=2, **{"<b>skip": 1}))
    page = open_page(manager, viewport=NARROW)
    page.goto(TOWN)
    page.get_by_role("link", name="Say what it means").click()
    page.get_by_label("Meaning of <b>skip").select_option("negative")
    assert_accessible(page)
    page.get_by_role("button", name="Save and score").click()
    expect(page.get_by_label("Weight of <b>skip")).to_have_value("1")
    assert stated(town) == {"<b>skip": {"meaning": "negative", "weight": 1}}


def test_an_items_page_counts_those_who_have_it_by_an_event(make_dataset, score, signed_in, reader):
    town, client = make_dataset(events=two_tastes()), signed_in(reader)
    score(town, "items")
    page = client.get(f"{TOWN}items/Monk/")
    assert page.context["summary"].people == 6
    assert "Coltrane" in page.text
    assert not re.search(r"Nobody has|Ratings|jazz\d", page.text)


def test_one_more_event_leaves_the_overview_up_to_date(make_dataset, score, signed_in, api, manager):
    town = make_dataset(events=two_tastes())
    score(town, "items")
    posted = api(manager, town).post(f"/api/v1{TOWN}events/", {"user": "jazz2", "item": "Monk", "type": "play"})
    assert posted.status_code < 300
    assert "Up to date" in signed_in(manager).get(TOWN).text


def test_a_trial_adds_to_a_persons_history_and_names_unknown_ids(make_dataset, score, signed_in, manager):
    score(make_dataset(events=two_tastes()), "items")
    client, address = signed_in(manager), f"{TOWN}people/jazz2/try/"
    assert client.get(address).context["rows"][0]["id"] == "Monk"
    page = client.get(address, {"item": ["Monk", "Mnok"]})
    assert {row["id"] for row in page.context["rows"]} == {"Abba", "Queen", "Blur", "Oasis"}
    assert "no item has this id: Mnok." in page.text


def test_a_history_is_tried_in_a_browser_and_nothing_is_stored(open_page, make_dataset, score, manager):
    score(make_dataset(events=two_tastes()), "items")
    before, page = Dataset.objects.values().get(), open_page(manager, viewport=NARROW)
    page.goto(f"{TOWN}try/")
    first, history = page.locator("#list .row-title").first, page.locator("#history .row-title")
    expect(first).to_have_text(re.compile("Abba|Queen|Blur|Oasis"))
    page.get_by_label("Find an item to add").fill("dav")
    page.locator("#found").get_by_role("button", name="Add Davis").click()
    expect(first).to_have_text(re.compile("Coltrane|Monk|Mingus"))
    expect(page.locator("#list li").first).to_contain_text("Up ")
    page.get_by_role("button", name="Add Monk").click()
    expect(history).to_have_text(["Davis", "Monk"])
    assert_accessible(page)
    page.get_by_role("button", name="Remove Davis").click()
    expect(history).to_have_text(["Monk"])
    page.reload()
    expect(history).to_have_text(["Monk"])
    assert Dataset.objects.values().get() == before
