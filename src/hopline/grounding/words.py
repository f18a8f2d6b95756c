"""Tells English from names."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from importlib.resources import files

from hopline.core.names import fold

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_LETTERS = rf"[^\W{_UNSPACED}]+"
TOKEN = re.compile(rf"[{_UNSPACED}]|{_LETTERS}(?:(?:[-.@+&]|'(?!s\b)){_LETTERS})*")
"""A word, or a name such as `cart-db`. Scripts without spaces give a token for each character."""

NEGATION = re.compile(
    r"\b(?:no|not|none|nothing|nobody|never|neither|nor|without|cannot|unable|unknown|zero|empty|lacks?)\b|n't\b",
    re.IGNORECASE,
)

NEVER_NAMES = ("on-call", "on call", "read-only", "read only")

_ENDINGS = (
    *(("ies", "y"), ("ied", "y"), ("ily", "y"), ("es", ""), ("s", ""), ("ed", ""), ("ed", "e"), ("ing", "")),
    *(
        ("ing", "e"),
        ("ly", ""),
        ("ally", ""),
        ("er", ""),
        ("er", "e"),
        ("est", ""),
        ("est", "e"),
        ("n't", ""),
    ),
    *(("ment", ""), ("ness", ""), ("able", ""), ("able", "e"), ("ion", ""), ("ion", "e"), ("ation", "e")),
)
_CONTRACTION = re.compile(r"'(?:ll|d|ve|re|m)$")


@cache
def _lists() -> dict[str, str]:
    text = re.sub(r"(?m)^#.*", "", files(__package__).joinpath("words.txt").read_text("utf-8"))
    return dict(re.findall(r"\[(\w+)\]([^\[]*)", text))


def listed_in_order(section: str) -> list[str]:
    return _lists()[section].split()


@cache
def listed_as(section: str) -> frozenset[str]:
    return frozenset(listed_in_order(section))


@lru_cache(maxsize=8192)
def roots(word: str) -> frozenset[str]:
    """The word, and what it may be a form of. Two words are forms of one if their roots overlap."""
    word = _CONTRACTION.sub("", word.casefold())
    return frozenset({word, *_stripped(word)})


def _stripped(word: str) -> Iterator[str]:
    for ending, restored in _ENDINGS:
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) + len(restored) >= 3:
            yield stem + restored
            if stem[-1] == stem[-2:-1] and ending in ("ed", "ing", "er", "est"):
                yield stem[:-1]


def is_form_of(word: str, known: Collection[str]) -> bool:
    return any(root in known for root in roots(word))


def is_generic(word: str) -> bool:
    """Whether any reply might use it, whatever the graph is about."""
    return is_form_of(word, listed_as("generic")) or (
        word.endswith("ly") and word.isalpha() and len(word) > 6
    )


def is_ordinary(word: str) -> bool:
    """Whether it is everyday English, though it may also be a name."""
    bare = re.sub(r"^(?:un|re|non|sub|pre|mis)(?=\w{4})", "", word.casefold())
    return any(is_generic(each) or is_form_of(each, listed_as("common")) for each in (word, bare))


def is_ordinary_compound(token: str) -> bool:
    """Such as on-call, read-only, customer-facing, tier-1 and two-hop."""
    first, *middle, last = token.casefold().split("-")
    if token.casefold() in listed_as("compounds") or last in listed_as("compound_ends"):
        return True
    if last in listed_as("name_ends") or any(char.isdigit() for char in last):
        return last.isdigit() and len(last) == 1 and first in listed_as("graded")
    return (
        first in listed_as("compound_starts")
        or first.isdigit()
        or any(part in ("to", "of", "by", "over", "on", "in", "and", "as", "the") for part in middle)
        or (last.endswith(("ed", "ly", "able")) and is_ordinary(last) and len(last) > 4)
        or all(map(is_generic, (first, *middle, last)))
    )


def key_of(name: str) -> str:
    """The form in which names are compared: folded, from the first letter or digit to the last."""
    return fold(re.sub(r"^\W+|(?<=\w)\W+$", "", name)) if len(name) < 500 else ""


def words_in(identifier: str) -> list[str]:
    """The words of `DEPENDS_ON`, `KnownIssue` or `open_tickets`."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", identifier).casefold())
