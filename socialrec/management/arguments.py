"""Arguments that several commands take."""

from argparse import ArgumentTypeError

from django.core.management.base import CommandError

from socialrec.datasets.models import Dataset


def named_dataset(name: str) -> Dataset:
    if dataset := Dataset.objects.filter(name=name).first():
        return dataset
    known = ", ".join(Dataset.objects.values_list("name", flat=True)[:20])
    hint = f"There are: {known}." if known else "Create one with `socialrec import`."
    raise CommandError(f'There is no dataset "{name}". {hint}')


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def task_name(text: str) -> str:
    """The pages and the lists call the task `ties` by what it gives."""
    return "ties" if text == "friends" else text
