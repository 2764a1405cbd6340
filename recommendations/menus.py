"""The pages of a dataset, and when and to whom each is offered. The views themselves decide who gets in."""

from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from django.http import HttpRequest
from django.urls import reverse

from scoring.runs.freshness import settings_name
from socialrec.datasets.models import Dataset

MANAGERS = ("manager",)
READERS = ("manager", "reader")

# What a page is about: it is offered once the dataset has any one of these. See `holdings`.
LINKS = ("friendships", "follows", "interactions")
TASTES = ("ratings", "events")
CATALOGUE = ("items", *TASTES)
LISTED = ("posts", "contacts", *LINKS, *CATALOGUE)
MATCH_SETTINGS = settings_name("matches")
SIGN_UP_SHEET = "nothing but people"
SOCIAL_TASTES = "tastes of people who are linked"
MATCHES = ("contacts", MATCH_SETTINGS, SIGN_UP_SHEET)


class Entry(NamedTuple):
    name: str  # of its URL
    title: str
    icon: str = ""
    roles: tuple[str, ...] = READERS
    about: tuple[str, ...] = ()  # with none, it is always offered


SECTIONS = {
    "Explore": [
        Entry("overview", "Overview", "layout-dashboard"),
        Entry("people", "People", "users", about=("users",)),
        Entry("items", "Items", "package", about=CATALOGUE),
        Entry("trending", "Trending", "trending-up", about=TASTES),
        Entry("try-history", "Try a history", "flask-conical", MANAGERS, TASTES),
        Entry("influencers", "Influencers", "megaphone", about=("ratings", SOCIAL_TASTES)),
        Entry("fields", "Fields", "tags", about=("documents",)),
        Entry("match-rules", "Match rules", "heart-handshake", about=MATCHES),
        Entry("programmes", "Programmes", "handshake", MANAGERS, (*MATCHES, *LINKS)),
    ],
    "Improve": [
        Entry("campaigns", "Labeling", "vote", MANAGERS, ("documents", *LINKS)),
        Entry("campaigns", "Labeling", "vote", ("labeler",)),  # their only page
        Entry("calibration", "Calibration", "sliders-horizontal", MANAGERS, ("documents", *LINKS)),
        Entry("evaluation", "Evaluation", "trophy", about=("documents", "contacts", *LINKS, *TASTES)),
        Entry("experiments", "Experiments", "split", MANAGERS, LISTED),
    ],
    "Manage": [
        Entry("import", "Import", "upload", MANAGERS),
        Entry("placements", "Placements", "layout-template", MANAGERS, LISTED),
        Entry("event-types", "Event types", "mouse-pointer-click", MANAGERS, ("events",)),
        Entry("jobs", "Jobs", "activity", MANAGERS),
        Entry("members", "Members", "key-round", MANAGERS),
        Entry("dataset-settings", "Settings", "settings", MANAGERS),
    ],
}
PERSON_TABS = [
    Entry("person", "Summary"),
    Entry("person-friends", "Friends", about=LINKS),
    Entry("person-items", "Items", about=TASTES),
    Entry("person-matches", "Matches", about=MATCHES),
    Entry("person-suggestions", "May know", about=LINKS),
    Entry("person-feed", "Feed", about=("posts",)),
    Entry("person-network", "Network", about=LINKS),
    Entry("person-search", "Search", about=LINKS),
    Entry("person-neighbours", "Neighbours", about=(SOCIAL_TASTES,)),
    Entry("person-try-history", "Try a history", roles=MANAGERS, about=TASTES),
]
# Pages whose address does not start with that of the link that leads to them.
REACHED_FROM = {"attributes": "items", "rating-scale": "items", "post": "people"}
# The list whose method each of a person's pages reads from `method`. Those of the other lists go by their own names.
LIST_OF_PAGE = {
    **{f"person-{page}": "friends" for page in ("friends", "network", "search", "tie")},
    "person-items": "items",
    "person-matches": "matches",
    "person-suggestions": "suggestions",
    "person-feed": "feed",
}


@dataclass
class Link:
    url: str
    title: str
    icon: str = ""
    section: str = ""
    current: bool = False


def holdings(dataset: Dataset) -> set[str]:
    """The tables that have rows, and the facts named above. The dataset's own row tells, so it takes no query."""
    tables = {kind for kind, count in dataset.counts.items() if count}
    facts = {
        MATCH_SETTINGS: dataset.versions.get(MATCH_SETTINGS),
        SIGN_UP_SHEET: tables - {"blocks"} == {"users"},
        SOCIAL_TASTES: tables.intersection(TASTES) and tables.intersection(LINKS),
    }
    return tables | {fact for fact, holds in facts.items() if holds}


def dataset_links(dataset: Dataset, request: HttpRequest) -> list[Link]:
    links = [
        (entry, Link(reverse(entry.name, args=[dataset.name]), entry.title, entry.icon, section))
        for section, entries in SECTIONS.items()
        for entry in entries
    ]
    return _offered(links, dataset, request)


def person_links(dataset: Dataset, person: str, request: HttpRequest) -> list[Link]:
    methods = chosen_methods(request)
    links = []
    for entry in PERSON_TABS:
        query = {"method" if of == LIST_OF_PAGE.get(entry.name) else of: method for of, method in methods.items()}
        links.append((entry, Link(reverse(entry.name, args=[dataset.name, person], query=query), entry.title)))
    return _offered(links, dataset, request)


def chosen_methods(request: HttpRequest) -> dict[str, str]:
    """By list, the methods that the address of one of a person's pages has chosen."""
    own_list = LIST_OF_PAGE.get(getattr(request.resolver_match, "url_name", ""))
    parameters = {name: "method" if name == own_list else name for name in LIST_OF_PAGE.values()}
    return {name: request.GET[parameter] for name, parameter in parameters.items() if request.GET.get(parameter)}


def _offered(links: list[tuple[Entry, Link]], dataset: Dataset, request: HttpRequest) -> list[Link]:
    """The role's links to pages that have something to show, and to the page that is open whatever it has."""
    allowed = [(entry, link) for entry, link in links if getattr(request, "role", "") in entry.roles]
    above = REACHED_FROM.get(getattr(request.resolver_match, "url_name", ""))
    _mark_current([link for _, link in allowed], reverse(above, args=[dataset.name]) if above else request.path)
    held = holdings(dataset)
    return [link for entry, link in allowed if link.current or not entry.about or held.intersection(entry.about)]


def _mark_current(links: list[Link], path: str) -> None:
    """The current link has the longest address that `path` starts with."""
    if above := [link for link in links if path.startswith(unquote(urlsplit(link.url).path))]:
        max(above, key=lambda link: len(urlsplit(link.url).path)).current = True
