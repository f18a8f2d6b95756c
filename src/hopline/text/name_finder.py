"""Finds names in running text, in any language, and says where each one stands."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar

Matches = TypeVar("Matches", bound=Sized)

# These put no space between words or, in Korean, between a name and its particle.
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR")
_UNSPACED_CHARACTERS_PER_WORD = 3
_JOINERS = "-‐‑./:@&=~+#*\\"
_OPENING_MARKS = "@#$./([¡¿"
_CLOSING_MARKS = "+#.)]!?/'"

# The patterns run over a text's shape, which has one letter for each character: see `_shape_of`.
_WHOLE_WORD = re.compile(r"u|s|w+(?:j+w+)*")
_PART_OF_WORD = re.compile(r"u|s|w+")


@dataclass(frozen=True)
class FoundName(Generic[Matches]):
    """A name in a text. `text[start:end]` is how it is written, and `matches` is what the lookup gave."""

    start: int
    end: int
    written: str
    matches: Matches


def find_names(
    text: str,
    lookup: Callable[[list[str]], Sequence[Matches]],
    *,
    most_words: int = 8,
    inside_words: bool = False,
    nested: bool = False,
) -> list[FoundName[Matches]]:
    """The names in a text, from left to right. Where two overlap, the longer one is kept.

    Args:
        text: Any text. A name never runs over a line break.
        lookup: Given phrases, returns what each one names, or something empty. It is called once.
            `Reader.lookup` fits.
        most_words: The length of the longest name to look for.
        inside_words: Whether to find `kafka` in `kafka-connect` or `kafka/redis`.
        nested: Whether to keep overlapping names too. Of those that start together, the longest is first.

    Example:
        >>> known = {"kafka": [1]}
        >>> [found] = find_names("支付依赖kafka吗", lambda phrases: [known.get(each, []) for each in phrases])
        >>> found.start, found.end, found.matches
        (4, 9, [1])
    """
    spans = set(_possible_spans(text, word_spans(text, inside_words=inside_words), most_words))
    phrases = sorted({text[start:end] for start, end in spans})
    matches = dict(zip(phrases, lookup(phrases), strict=True)) if phrases else {}
    names = [
        FoundName(start, end, text[start:end], matches[text[start:end]])
        for start, end in spans
        if len(matches[text[start:end]])
    ]
    return sorted(names if nested else _longest(names), key=lambda name: (name.start, -name.end))


def word_spans(text: str, *, inside_words: bool = False) -> list[tuple[int, int]]:
    """Where each word starts and ends. In a script without spaces, each character is a word."""
    pattern = _PART_OF_WORD if inside_words else _WHOLE_WORD
    return [match.span() for match in pattern.finditer("".join(map(_shape_of, text)))]


def plain_words(text: str) -> list[str]:
    """The words of a text in lower case, split at every mark: `Cart_db is up` gives four."""
    lowered = text.casefold().replace("_", " ")
    return [lowered[start:end] for start, end in word_spans(lowered, inside_words=True)]


@lru_cache(maxsize=4096)
def _shape_of(character: str) -> str:
    """`w` for part of a word, `u` for a letter of an unspaced script, `j` for a joiner, `s` for a symbol."""
    category = unicodedata.category(character)
    if category[0] in "LMN" or character == "_":
        return "u" if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS) else "w"
    if character in _JOINERS:
        return "j"
    return "s" if category == "So" else " "


def _possible_spans(text: str, words: list[tuple[int, int]], most_words: int) -> Iterator[tuple[int, int]]:
    room = most_words * _UNSPACED_CHARACTERS_PER_WORD
    for first, (start, _) in enumerate(words):
        used = 0
        for last_start, end in words[first : first + room]:
            used += 1 if _shape_of(text[last_start]) == "u" else _UNSPACED_CHARACTERS_PER_WORD
            if used > room or "\n" in text[start:end]:
                break
            yield from _with_marks(text, start, end)


def _with_marks(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The span, and the same with the marks that begin or end names such as `@types/node` and `C++`."""
    starts, ends = [start], [end]
    if start and text[start - 1] in _OPENING_MARKS:
        starts.append(start - 1)
    while len(ends) < 3 and ends[-1] < len(text) and text[ends[-1]] in _CLOSING_MARKS:
        ends.append(ends[-1] + 1)
    return ((first, last) for first in starts for last in ends)


def _longest(names: list[FoundName[Matches]]) -> Iterator[FoundName[Matches]]:
    taken: set[int] = set()
    for name in sorted(names, key=lambda name: (name.start - name.end, name.start)):
        if taken.isdisjoint(range(name.start, name.end)):
            taken.update(range(name.start, name.end))
            yield name
