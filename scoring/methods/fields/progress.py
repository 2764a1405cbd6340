"""Lets each step of a fit report its own progress from 0 to 1."""

from dataclasses import replace

from scoring.methods.base import Context


def stage(context: Context, start: float, end: float) -> Context:
    """The context of a step that takes up the shares from `start` to `end`."""
    return replace(context, progress=lambda share, message: context.progress(start + share * (end - start), message))
