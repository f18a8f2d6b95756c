"""A reply as the lines, list items and table cells that a reader would see."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Span = tuple[int, int]

_PLAIN_MARKS = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "‑": "-", "‐": "-"})
_BULLET = re.compile(r"\s*(?:[•◦▪·*+-]|[│|\s]*[├└][─-]+>?|\d{1,3}[.)])\s+")
_QUOTED = re.compile(r"""(?<!\w)(?:"([^"]{1,80})"|'([^']{1,80})')(?!\w)""")
_MOST_WORDS_IN_A_NAME = 4


class Column(NamedTuple):
    """Where a cell is. Row 0 has the titles."""

    table: int
    row: int
    number: int


@dataclass(frozen=True)
class Passage:
    text: str
    kind: Literal["prose", "heading", "item", "cell", "field"] = "prose"
    siblings: Hashable = None
    """The same for the items of one list, or the cells of one column."""
    literal: tuple[Span, ...] = ()
    """What is set as code."""
    stressed: tuple[Span, ...] = ()
    """What is bold or in quotes."""
    depth: int = 0
    """Greater for an item than for the one that it hangs from, and 0 for what is no item."""
    column: Column | None = None


def visible(text: str) -> str:
    """Without the characters that could hide a name from the check, or pose as one of its masks."""
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN_MARKS)
    return text if text.isascii() else "".join(c for c in text if unicodedata.category(c) not in ("Cf", "Co"))


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("reference")


def passages_in(reply: str, queries: Collection[str] = ()) -> Iterator[Passage]:
    """Code that only repeats one of the queries that ran is left out."""
    ran = set(map(_squeezed, queries))
    tokens = _parser().parse(visible(reply))
    containers: list[int] = []
    row = column = 0
    for at, token in enumerate(tokens):
        opened = tokens[at - 1].type
        if token.type in ("bullet_list_open", "ordered_list_open", "table_open"):
            containers.append(at)
            row = -1
        elif token.type in ("bullet_list_close", "ordered_list_close", "table_close"):
            containers.pop()
        elif token.type == "tr_open":
            row, column = row + 1, 0
        elif token.type in ("td_close", "th_close"):
            column += 1
        elif token.type in ("fence", "code_block") and _squeezed(token.content) not in ran:
            yield from (_line(line, at) for line in token.content.splitlines() if line.strip())
        elif token.type == "inline":
            for number, (text, literal, bold) in enumerate(_lines(token.children or (), ran)):
                stressed = (*bold, *(found.span(found.lastindex or 0) for found in _QUOTED.finditer(text)))
                place = Column(containers[-1], row, column) if opened in ("th_open", "td_open") else None
                if opened in ("heading_open", "th_open"):
                    yield Passage(text, "heading", None, literal, stressed, column=place)
                elif opened == "td_open":
                    yield Passage(text, "cell", (containers[-1], column), literal, stressed, column=place)
                elif containers and not number:
                    yield Passage(text, "item", containers[-1], literal, stressed, len(containers))
                else:
                    yield _line(text, at, literal, stressed)


def _line(text: str, block: int, literal: tuple[Span, ...] = (), stressed: tuple[Span, ...] = ()) -> Passage:
    """A line may be an item by a bullet that Markdown doesn't know."""
    if bullet := _BULLET.match(text):
        indent = bullet.end()
        return Passage(" " * indent + text[indent:], "item", block, literal, stressed, indent)
    return Passage(text, "prose", block, literal, stressed)


def _lines(
    children: Sequence[Token], ran: set[str]
) -> Iterator[tuple[str, tuple[Span, ...], tuple[Span, ...]]]:
    text, bold_from, link = "", 0, ""
    literal: list[Span] = []
    bold: list[Span] = []
    for child in children:
        if child.type in ("softbreak", "hardbreak"):
            yield text, tuple(literal), tuple(bold)
            text, bold_from, literal, bold = "", 0, [], []
        elif child.type == "strong_open" and child.markup == "**":
            bold_from = len(text)
        elif child.type == "strong_close" and child.markup == "**":
            bold.append((bold_from, len(text)))
        elif child.type == "link_open":
            link = str(child.attrs["href"])
        elif child.type in ("link_close", "image"):
            text += f"{child.content} ({child.attrs.get('src', link)})"
        elif child.type == "code_inline" and _squeezed(child.content) not in ran:
            literal.append((len(text), len(text) + len(child.content)))
            text += child.content
        elif child.type == "text":
            # An entity such as &#8203; becomes a character only now.
            text += visible(child.content)
    if text.strip():
        yield text, tuple(literal), tuple(bold)


def _squeezed(query: str) -> str:
    return "".join(query.split()).rstrip(";")


def passages_of_fields(value: Any, choices: Collection[str], name: str = "") -> Iterator[Passage]:
    """A typed reply. A short text stands where a name would, and a number is a count of its field."""
    words = name.replace("_", " ")
    if isinstance(value, dict):
        for key, item in value.items():
            yield from passages_of_fields(item, choices, key)
    elif isinstance(value, list):
        for item in value:
            yield from passages_of_fields(item, choices, name)
    elif isinstance(value, bool):
        if value:
            yield Passage(words, "heading")
    elif isinstance(value, int | float):
        if not re.search(r"confidence|probability|certainty", name):
            yield Passage(f"{value} {words}", "field")
    elif isinstance(value, str) and value not in choices and not re.search(r"query|cypher", name):
        if len(value.split()) <= _MOST_WORDS_IN_A_NAME:
            yield Passage(visible(value), "field", name)
        else:
            yield from passages_in(value)
