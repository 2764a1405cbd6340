"""English and Chinese words that are too common to say what a text is about."""

from importlib.resources import files

STOP_WORDS = frozenset(files(__package__).joinpath("stop_words.txt").read_text("utf-8").split())
