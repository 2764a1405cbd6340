"""Asks later packages what is odd about the ratings of an import. They know the scale, and this package does not."""

from django.dispatch import Signal

# Sent with `dataset`, the distinct `ratings` (NaN for a blank) and the `counts` of their rows, both as arrays, before
# they are published. A receiver returns sentences for the report.
ratings_read = Signal()
