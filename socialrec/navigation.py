"""The pages of a dataset, and which roles are offered each. The views themselves decide who gets in."""

from dataclasses import dataclass
from urllib.parse import unquote

from django.urls import reverse

MANAGERS = ("manager",)
READERS = ("manager", "reader")
LABELERS = ("manager", "labeler")

# Section, then each page's URL name, title, icon and roles.
SECTIONS: dict[str, list[tuple[str, str, str, tuple[str, ...]]]] = {
    "Explore": [
        ("overview", "Overview", "layout-dashboard", READERS),
        ("people", "People", "users", READERS),
        ("items", "Items", "package", READERS),
        ("influencers", "Influencers", "megaphone", READERS),
        ("fields", "Fields", "tags", READERS),
        ("match-rules", "Match rules", "heart-handshake", READERS),
    ],
    "Improve": [
        ("campaigns", "Labeling", "vote", LABELERS),
        ("calibration", "Calibration", "sliders-horizontal", MANAGERS),
        ("evaluation", "Evaluation", "trophy", READERS),
    ],
    "Manage": [
        ("import", "Import", "upload", MANAGERS),
        ("jobs", "Jobs", "activity", MANAGERS),
        ("members", "Members", "key-round", MANAGERS),
        ("dataset-settings", "Settings", "settings", MANAGERS),
    ],
}
PERSON_TABS = {
    "person": "Summary",
    "person-friends": "Friends",
    "person-items": "Items",
    "person-matches": "Matches",
    "person-suggestions": "May know",
    "person-feed": "Feed",
    "person-network": "Network",
    "person-search": "Search",
    "person-neighbours": "Neighbours",
}


@dataclass
class Link:
    url: str
    title: str
    icon: str = ""
    section: str = ""
    current: bool = False


def dataset_links(dataset: str, role: str, path: str) -> list[Link]:
    links = [
        Link(reverse(name, args=[dataset]), title, icon, section)
        for section, pages in SECTIONS.items()
        for name, title, icon, roles in pages
        if role in roles
    ]
    return _with_current(links, path)


def person_links(dataset: str, person: str, path: str) -> list[Link]:
    links = [Link(reverse(name, args=[dataset, person]), title) for name, title in PERSON_TABS.items()]
    return _with_current(links, path)


def _with_current(links: list[Link], path: str) -> list[Link]:
    """The current link has the longest address that `path` starts with."""
    if above := [link for link in links if path.startswith(unquote(link.url))]:
        max(above, key=lambda link: len(link.url)).current = True
    return links
