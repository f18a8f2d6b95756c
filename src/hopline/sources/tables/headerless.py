"""Tells a list of edges that has no header, and gives it one. Only its rows can show what it is."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import takewhile

from hopline.files.delimited import COMMENT_MARKS, Layout, headless_layout
from hopline.files.table import Header
from hopline.sources.file import File

EDGE_LIST_SUFFIXES = (".edges", ".edgelist")

_REGULAR_SHARE = 0.8
"""So many of the first rows must fit. The others are then bad rows, and are reported by line."""
_FEW_RELATIONS = 5
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_ABOUT_A_GRAPH = re.compile(r"(?im)^[#%].*\b(graph|edges?|nodes?|source|a?sym)\b")
_NUMBERED_OTHERWISE = re.compile(r"%\s*bip\b|%%MatrixMarket")
"""KONECT's two-sided graphs give both sides the same ids, and a matrix's first row is its size."""


def as_triples(layout: Layout) -> Layout | None:
    """Three columns, with a relation in the middle and a first row that is like the rest."""
    rows = [row for row in layout.sample if len(row) >= 3 and not any(row[3:])]
    if len(layout.header) < 3 or any(layout.header[3:]) or len(rows) < len(layout.sample) * _REGULAR_SHARE:
        return None
    subject, relation, target = layout.header[:3]
    relations = {row[1] for row in rows}
    if not all(re.search(r"[^\W\d]", one) for one in (relation, *relations - {""})):
        return None
    if _are_weighted_pairs([list(layout.header), *rows]):
        return None
    # Lines of prose often start alike, so where spaces divide them, one row must lead on to another.
    is_chained = any(target == row[0] or subject == row[2] for row in rows)
    shares_an_end = layout.delimiter != " " and any({subject, target} & {row[0], row[2]} for row in rows)
    recurs = relation in relations or is_chained or shares_an_end
    styled = all(re.fullmatch(r"[A-Z_]{2,}|\w+_\w+|[a-z]+[A-Z]\w*", one) for one in (relation, *relations))
    if not (recurs or (styled and not (subject.isupper() and target.isupper()))):
        return None
    header = Header(("source", "type", "target", *layout.header[3:]))
    return replace(layout, header=header, data_starts=layout.above)


def as_pairs(file: File) -> Layout | None:
    """Two ends on each line and then only numbers, as SNAP, KONECT and NetworkX write them."""
    says_so = file.suffix in EDGE_LIST_SUFFIXES or bool(_ABOUT_A_GRAPH.search(_opening_comments(file)))
    # In a folder, two columns of numbers could be anything.
    if not (says_so or file.named) or _NUMBERED_OTHERWISE.match(file.head):
        return None
    if (layout := headless_layout(file.text)) is None:
        return None
    rows = [_without_empty_end(row) for row in layout.sample]
    width = len(rows[0])
    pairs = [row for row in rows if len(row) == width and _is_pair(row)]
    if not _is_pair(rows[0]) or len(pairs) < len(rows) * _REGULAR_SHARE:
        return None
    if not _starts_with_data(pairs, is_expected=says_so and layout.delimiter.isspace()):
        return None
    return replace(layout, header=Header(["source", "target", "weight", *[""] * width][:width]))


def is_undirected(file: File) -> bool:
    """Whether the comment that opens the file says so, in the words of SNAP or KONECT."""
    return file.layout is not None and bool(re.match(r"(?i)#\s*undirected graph|%\s*sym\b", file.head))


def _are_weighted_pairs(rows: list[list[str]]) -> bool:
    """The third column is numbers, and the second names things, where relations would be few and apart."""
    firsts, seconds = ({row[at] for row in rows} for at in range(2))
    numbers = [row[2] for row in rows if _NUMBER.fullmatch(row[2])]
    if len(numbers) < len(rows) * _REGULAR_SHARE or all(map(_NUMBER.fullmatch, firsts)):
        return False
    return bool(firsts & seconds) or not all(map(str.isdigit, numbers)) or len(seconds) > _FEW_RELATIONS


def _opening_comments(file: File) -> str:
    lines = file.head.lstrip().splitlines()
    return "\n".join(takewhile(lambda line: line.startswith(COMMENT_MARKS), lines))


def _without_empty_end(row: list[str]) -> list[str]:
    return row if row[-1] else row[:-1]


def _starts_with_data(pairs: list[list[str]], *, is_expected: bool) -> bool:
    """Whether the first row is an edge like the others, and not a header that we don't know."""
    first, *rest = pairs
    if first[0].isdigit() and first[1].isdigit():
        return True
    if any(set(first[:2]) & set(row[:2]) for row in rest):
        return True
    is_unlike_rest = bool(rest) and any(all(row[end].isdigit() for row in rest) for end in (0, 1))
    return not is_unlike_rest and (is_expected or len(first) > 2)


def _is_pair(row: list[str]) -> bool:
    """An end may be a whole number, and one with a fraction is a measurement."""
    are_ends = len(row) >= 2 and all(end.isdigit() or (end and not _NUMBER.fullmatch(end)) for end in row[:2])
    return are_ends and all(map(_NUMBER.fullmatch, row[2:]))
