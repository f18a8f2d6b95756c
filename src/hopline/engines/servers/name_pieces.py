"""Pieces of a name, in every letter case, that an index can be asked for.

An index minds letter case and separators, and a lookup doesn't. But every spelling of "Night Train" starts with
one of the 16 ways to write "nigh", so asking for those narrows the search and misses nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import product, takewhile

_MOST_LETTERS = 4
"""Each letter doubles the spellings. Digits add none."""
_SHORTEST_INNER_PIECE = 3
"""Neo4j's text index holds runs of three characters, and is slow to find less."""
_LEADING_SEPARATORS = " _-"


def first_pieces(names: Iterable[str]) -> list[str] | None:
    """Every spelling of these lower-case names starts with one of the pieces. None where that can't be promised."""
    pieces = {_piece_at_start(name) for name in names}
    return sorted({*_LEADING_SEPARATORS, *_in_every_case(pieces)}) if all(pieces) else None


def inner_pieces(names: Iterable[str]) -> list[str] | None:
    """Every spelling of these lower-case names contains one of the pieces. None where they would be too short."""
    # No piece may start inside an "ss", which may be stored as "ß".
    texts = (re.sub("s{2,}", " ", name) for name in names)
    pieces = {
        max((_piece_at_start(text[at:]) for at in range(len(text))), key=len, default="") for text in texts
    }
    return (
        sorted(_in_every_case(pieces)) if all(len(each) >= _SHORTEST_INNER_PIECE for each in pieces) else None
    )


def _piece_at_start(text: str) -> str:
    piece, letters = "", 0
    # "ss" may be stored as "ß".
    for character in takewhile(_has_one_capital, text[:32].partition("ss")[0]):
        letters += character != character.upper()
        if letters > _MOST_LETTERS:
            break
        piece += character
    return piece


def _has_one_capital(character: str) -> bool:
    """Or none, as a digit. Sigma has two small forms, and "ß" a capital of two letters."""
    return character.isalnum() and len(character.upper()) == 1 and character not in "σς"


def _in_every_case(pieces: Iterable[str]) -> set[str]:
    return {
        "".join(spelling)
        for piece in pieces
        for spelling in product(*({character, character.upper()} for character in piece))
    }
