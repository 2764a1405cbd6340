"""The tags and filters that pages share."""

import zlib
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django import forms, template
from django.templatetags.static import static
from django.utils import timezone, translation
from django.utils.html import format_html, json_script
from django.utils.safestring import SafeString
from django.utils.timesince import timesince
from lucide.templatetags.lucide import lucide

from socialrec.charts import Figure

register = template.Library()

AVATAR_TINTS = 6


@register.simple_tag
def icon(name: str, size: int = 16) -> str:
    """A Lucide icon beside a text, so screen readers skip it."""
    return lucide(name, size=size, aria_hidden="true", **{"class": "icon"})


@register.simple_tag
def avatar(name: object) -> SafeString:
    """Initials on a tint that stays the same for a name."""
    words = str(name).split()
    initials = "".join(word[0] for word in words[:1] + words[1:][-1:]).upper()
    tint = zlib.crc32(str(name).encode()) % AVATAR_TINTS
    return format_html('<span class="avatar tint-{}" aria-hidden="true">{}</span>', tint, initials)


@register.simple_tag
def chart(figure: Figure, label: str) -> SafeString:
    """Draws a figure of `socialrec.charts`. The label is what a screen reader says in its place."""
    return format_html(
        '<div class="chart" role="img" aria-label="{}" data-plotly="{}">{}</div>',
        label,
        static("plotly/plotly.min.js"),
        json_script(figure),
    )


@register.simple_block_tag
def empty(content: str, icon_name: str, title: str) -> SafeString:
    """An empty state. The content says what to do next."""
    return format_html(
        '<div class="empty"><span class="empty-icon">{}</span><p class="empty-title">{}</p>{}</div>',
        icon(icon_name, 22),
        title,
        content,
    )


@register.filter
def ago(moment: datetime) -> str:
    """Such as "just now" or "3 hours ago". In English, as are the pages that use it."""
    with translation.override("en"):
        return "just now" if timezone.now() - moment < timedelta(minutes=1) else f"{timesince(moment, depth=1)} ago"


@register.filter
def pairs(mapping: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Sorted by key. In a template, `mapping.items` would find a user's key called "items" instead."""
    return sorted(mapping.items())


@register.filter
def unbarred(cell: object) -> str:
    """A cell in which a vertical bar joins several values, as a list for reading."""
    return ", ".join(value.strip() for value in str(cell).split("|"))


@register.filter
def at(mapping: Mapping[str, Any], key: str) -> Any:
    return mapping[key]


@register.filter
def control(field: forms.BoundField) -> SafeString:
    """A form field's widget with its Bootstrap classes."""
    widget = field.field.widget
    if isinstance(widget, forms.RadioSelect):
        return field.as_widget()
    by_type = {"checkbox": "form-check-input", "select": "form-select", "range": "form-range"}
    classes = [by_type.get(getattr(widget, "input_type", ""), "form-control"), widget.attrs.get("class", "")]
    return field.as_widget(attrs={"class": " ".join([*classes, "is-invalid" if field.errors else ""]).strip()})
