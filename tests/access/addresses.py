"""Every address of the site, with its rule and with values for its parameters."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from urllib.parse import quote

from django.urls import get_resolver, reverse

from tests.access.rules import Split

ODD_IDS = ["a/b", "a.json", "007", "张三", "..", "/", "50%2F", "a b+c?d#e", "x/friends", "<b>\"'&", "back\\slash"]


@dataclass
class Address:
    name: str
    rule: Split
    arguments: dict
    view: object

    @property
    def is_api(self):
        return self.path().startswith("/api/v1/")

    def path(self, **changes):
        """As a link on a page would give it, or as a client of the API would: with each id percent-encoded whole."""
        arguments = self.arguments | changes
        if not self.name.startswith("api-"):
            return reverse(self.name, kwargs=arguments)
        path = reverse(self.name, kwargs=arguments | {name: f"ID-{name}" for name in changes})
        for name, value in changes.items():
            path = path.replace(f"ID-{name}", quote(value, safe=""))
        return path


def patterns(resolver=None, parameters=()):
    """Each pattern outside the admin, with the names of its parameters."""
    for pattern in (resolver or get_resolver()).url_patterns:
        names = (*parameters, *pattern.pattern.regex.groupindex)
        if not hasattr(pattern, "url_patterns"):
            yield pattern, names
        elif pattern.app_name != "admin":
            yield from patterns(pattern, names)


def parts():
    files = [file for file in sorted(Path(__file__).parent.glob("*.py")) if "test" not in file.stem]
    modules = (import_module(f"tests.access.{file.stem}") for file in files)
    return [module for module in modules if hasattr(module, "RULES")]


def addresses(dataset, **shared):
    found = []
    for part in parts():
        values = {"dataset": dataset.name, **shared, **(part.arguments(dataset) if hasattr(part, "arguments") else {})}
        for pattern, names in patterns():
            if (rule := part.RULES.get(pattern.name)) is not None:
                split = rule if isinstance(rule, Split) else Split(rule, rule)
                found.append(Address(pattern.name, split, {name: values[name] for name in names}, pattern.callback))
    return found
