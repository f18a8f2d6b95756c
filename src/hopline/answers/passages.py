"""Splits a reply into its sentences, list items and table rows, and keeps how they hang together."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Literal

from hopline.text.small_words import small_words

Span = tuple[int, int]

_PLAIN_MARKS = str.maketrans("’‘“”‑‐−、", "''\"\"---,")
_BULLET = re.compile(r"[\s>│]*(?:[•◦▪·*+-]|[├└][─-]+>?|(?P<number>\d{1,3})[.)])\s+")
_TABLE_RULE = re.compile(r"[\s:|-]*-[\s:|-]*")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_SENTENCE_END = re.compile(r"[.!?][*_\"')”]*\s+|[。！？]")
_LAST_WORD = re.compile(r"[\w.'’]*$")
_DAY = re.compile(r"\d\d?")
_LONGEST_LEAD_IN = 60


@dataclass(eq=False)
class Passage:
    """One statement of a reply."""

    span: Span
    """Its place in the reply."""
    text: str
    """What it says, without its bullet. In a table's row, each cell follows the title of its column."""
    kind: Literal["prose", "heading", "item", "row", "titles"] = "prose"
    parent: Passage | None = None
    """The item, heading or lead-in that it stands under."""
    is_ranked: bool = False
    """Whether its place among its siblings says something, as in a numbered list or a table."""
    cells: list[Span] = field(default_factory=list)
    """Where the cells are in a row's `text`."""


def visible(text: str) -> str:
    """Without the characters that could hide a name from the check."""
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN_MARKS)
    return "".join(character for character in text if unicodedata.category(character) not in ("Cf", "Co"))


def passages_in(reply: str) -> list[Passage]:
    """Between them they cover all of the reply but its white space."""
    layout = _Layout(reply)
    lines = [line for line in re.finditer(r"[^\n]+", reply) if line[0].strip()]
    for line, following in zip_longest(lines, lines[1:]):
        layout.add(line, following[0] if following else "")
    return layout.passages


class _Layout:
    def __init__(self, reply: str) -> None:
        self.passages: list[Passage] = []
        self._reply = reply
        self._lead_in: Passage | None = None
        self._open_items: list[tuple[int, Passage]] = []
        self._table: tuple[Passage, list[str]] | None = None

    def add(self, line: re.Match[str], following: str) -> None:
        text = line[0]
        span = (line.end() - len(text.lstrip()), line.start() + len(text.rstrip()))
        if "|" not in text:
            self._table = None
        if self._table and _TABLE_RULE.fullmatch(text):
            self.passages[-1].span = (self.passages[-1].span[0], span[1])
        elif self._table:
            self.passages.append(_row(span, text, *self._table))
        elif "|" in text and "|" in following and _TABLE_RULE.fullmatch(following):
            self.passages.append(titles := Passage(span, "", "titles", self._lead_in))
            self._table = titles, _cells_of(text)
        elif bullet := _BULLET.match(text):
            self._add_item(span, line.start() + bullet.end(), bullet)
        else:
            self._add_prose(span, is_indented=text[0].isspace())

    def _add_item(self, span: Span, text_start: int, bullet: re.Match[str]) -> None:
        depth = bullet.start("number") if bullet["number"] else bullet.end() - 2
        self._open_items = [(at, item) for at, item in self._open_items if at < depth]
        item, *rest = self._sentences((min(text_start, span[1]), span[1]))
        item.span, item.kind, item.is_ranked = (span[0], item.span[1]), "item", bool(bullet["number"])
        item.parent = self._open_items[-1][1] if self._open_items else self._lead_in
        for sentence in rest:
            sentence.parent = item
        self._open_items.append((depth, item))
        self.passages += [item, *rest]

    def _add_prose(self, span: Span, is_indented: bool) -> None:
        sentences = list(self._sentences(span))
        self.passages += sentences
        if is_indented and self._open_items:
            for sentence in sentences:
                sentence.parent = self._open_items[-1][1]
            return
        self._open_items, last = [], sentences[-1]
        text = last.text.rstrip("*_ ")
        is_title = len(sentences) == 1 and len(text) < _LONGEST_LEAD_IN and not text.endswith((".", "。"))
        if is_title and text.startswith(("#", "**")) and ":" not in text.rstrip(":"):
            last.kind = "heading"
        self._lead_in = last if is_title or text.endswith(":") else None

    def _sentences(self, span: Span) -> Iterator[Passage]:
        start, end = span
        for stop in _SENTENCE_END.finditer(self._reply, start, end):
            if stop.end() < end and _ends_a_sentence(self._reply[start : stop.start() + 1], stop):
                yield self._passage(start, stop.start() + len(stop[0].rstrip()))
                start = stop.end()
        yield self._passage(start, end)

    def _passage(self, start: int, end: int) -> Passage:
        return Passage((start, end), visible(self._reply[start:end]))


def _ends_a_sentence(before: str, stop: re.Match[str]) -> bool:
    """A full stop also ends initials and abbreviations ("e.g.", "St."), and in some languages a day's number."""
    if not before.endswith("."):
        return True
    word = _LAST_WORD.findall(before[-40:-1])[0]
    following = re.split(r"\W", stop.string[stop.end() : stop.end() + 20])[0]
    if _DAY.fullmatch(word):
        return following.casefold() not in small_words().values["months"]
    is_short = word.replace(".", "").isalpha() and all(len(part) < 3 for part in word.split("."))
    is_a_word = "." not in word and len(word) == 2 and (word.isupper() or word.islower()) and word != "vs"
    return not is_short or is_a_word or word == "No"


def _cells_of(line: str) -> list[str]:
    inner = visible(line).strip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in _CELL_EDGE.split(inner)]


def _row(span: Span, line: str, table: Passage, titles: list[str]) -> Passage:
    row = Passage(span, "", "row", table, is_ranked=True)
    for title, cell in zip_longest(titles, _cells_of(line), fillvalue=""):
        row.text += f"{title}: "
        row.cells.append((len(row.text), len(row.text) + len(cell)))
        row.text += f"{cell} | "
    return row
