import re

from django import template

register = template.Library()


@register.filter
def without_options(cause: str) -> str:
    """A fault names the command's option in brackets, which means nothing on a page."""
    return re.sub(r" \(--[^()]*\)", "", cause)
