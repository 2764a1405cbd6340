"""Reading environment variables. A value is taken as it is written, and an empty one counts as unset."""

import math
import os
from collections.abc import Callable
from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured

Number = TypeVar("Number", int, float)


def text(name: str) -> str:
    return os.environ.get(name, "")


def number(name: str, kind: Callable[[str], Number], default: Number, may_be_zero: bool = False) -> Number:
    whole, least = "whole " * (kind is int), "0 or more" if may_be_zero else "above 0"
    refusal = ImproperlyConfigured(f"{name} must be a {whole}number, {least}, not {text(name)}")
    try:
        value = kind(text(name)) if text(name) else default
    except ValueError:
        raise refusal from None
    if not (0 < value < math.inf or (may_be_zero and value == 0)):
        raise refusal
    return value
