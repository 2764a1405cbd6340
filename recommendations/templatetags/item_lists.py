from django import template

from scoring.models import Run
from scoring.runs.current import fitted, has_fit

register = template.Library()


@register.filter
def categories(run: Run) -> list[str]:
    """The categories that an items run knows; none while it is being fitted again."""
    return fitted(run).method.feedback.categories.names if has_fit(run) else []
