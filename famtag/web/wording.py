"""The services' sentences and numbers, as a page says them."""

import re

from markupsafe import Markup, escape

CHANCES = (
    (0.9, "Very likely"),
    (0.7, "Likely"),
    (0.55, "More likely than not"),
    (0.45, "As likely as not"),
    (0.15, "Possible"),
)


def in_words(chance: float) -> str:
    """A low chance never says that two people are unrelated."""
    return next((words for least, words in CHANCES if chance >= least), "Little evidence")


def without_ids(sentence: str) -> str:
    """A terminal needs "Anna (p7)". Here her face is beside her name."""
    return re.sub(r" \(p[0-9]+\)", "", sentence)


def with_commands(sentence: str) -> Markup:
    """Sets `a command` as code. All of it stays text."""
    parts = map(escape, sentence.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts))


def readable(value: object) -> object:
    """The bytes of a file name that is not text cannot be sent."""
    return re.sub("[\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", value) if type(value) is str else value
