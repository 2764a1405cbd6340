from typing import Any
from urllib.parse import urlencode

from django import template
from django.http import HttpRequest

from recommendations import menus

register = template.Library()


@register.simple_tag
def dataset_links(request: HttpRequest, dataset: Any) -> list[menus.Link]:
    return menus.dataset_links(dataset, request)


@register.simple_tag
def person_links(request: HttpRequest, dataset: Any, person: Any) -> list[menus.Link]:
    return menus.person_links(dataset, person.key, request)


@register.simple_tag
def methods_query(request: HttpRequest, without: str = "", **more: str) -> str:
    """A query string that carries the chosen methods on, but for that of the list named `without`."""
    query = {name: method for name, method in menus.chosen_methods(request).items() if name != without} | more
    return f"?{urlencode(query)}" if query else ""
