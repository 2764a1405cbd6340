from django import template

from scoring.models import Run
from scoring.runs import fitted

register = template.Library()


@register.filter
def categories(run: Run) -> list[str]:
    """The categories that an items run knows."""
    return fitted(run).method.feedback.categories.names
