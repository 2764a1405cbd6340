"""The pages of a dataset, and which roles are offered each. The views themselves decide who gets in."""

from dataclasses import dataclass

from django.urls import NoReverseMatch, reverse

MANAGERS = ("manager",)
READERS = ("manager", "reader")
LABELERS = ("manager", "labeler")

# Section, then each page's URL name, title, icon and roles.
SECTIONS = {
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


@dataclass
class Link:
    section: str
    title: str
    icon: str
    url: str
    current: bool = False


def links(dataset: str, role: str, path: str) -> list[Link]:
    """The links for a role. The current one has the longest address that `path` starts with."""
    offered = []
    for section, pages in SECTIONS.items():
        for name, title, icon, roles in pages:
            try:
                if role in roles:
                    offered.append(Link(section, title, icon, reverse(name, args=[dataset])))
            except NoReverseMatch:
                continue
    if above := [link for link in offered if path.startswith(link.url)]:
        max(above, key=lambda link: len(link.url)).current = True
    return offered
