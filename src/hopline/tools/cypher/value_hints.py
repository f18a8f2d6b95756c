"""Hints for text in a query that matches nothing, but nearly matches what is stored."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from hopline.core.batches import NAME
from hopline.core.columns import values_of
from hopline.core.errors import OutOfTime
from hopline.core.filters import Condition
from hopline.core.names import fold, nearest
from hopline.cypher.grammar import parse
from hopline.cypher.literals import written_text
from hopline.cypher.outline import TextTest
from hopline.traversal.view import View

_MOST_CHECKED = 12
_MOST_OFFERED = 3
_MOST_READ = 200_000
_LONGEST_TEXT = 200
_PARTIAL: dict[str, Callable[[str, str], bool]] = {
    "CONTAINS": str.__contains__,
    "STARTS": str.startswith,
    "ENDS": str.endswith,
}


def near_misses(view: View, query: str, parameters: Mapping[str, Any], *, thorough: bool) -> list[str]:
    """Only the tests that one lookup settles are checked, unless `thorough`."""
    tests = parse(query).text_tests
    checked = (
        (test, text) for test in tests if thorough or _is_lookup(test) for text in _texts(test, parameters)
    )
    hints = []
    # The rows are already in hand, and are worth more than a hint.
    with suppress(OutOfTime):
        for test, text in islice(checked, _MOST_CHECKED):
            view.deadline.check()
            if near := _near(view, test, text):
                element, key = test.subject
                owner = " or ".join(sorted(element.names)) or element.kind
                offered = " or ".join(map(written_text, near[:_MOST_OFFERED]))
                hints.append(f"No {owner} {key.value} matches {written_text(text)}. Did you mean {offered}?")
    return list(dict.fromkeys(hints))


def _texts(test: TextTest, parameters: Mapping[str, Any]) -> list[str]:
    given = parameters.get(test.value.value) if test.value.kind == "parameter" else test.value.value
    items = given if isinstance(given, list) and test.operator == "IN" else [given]
    return [item for item in items if isinstance(item, str) and 0 < len(item) <= _LONGEST_TEXT]


def _is_lookup(test: TextTest) -> bool:
    return test.subject.element.kind == "node" and test.operator not in _PARTIAL and not test.ignores_case


def _near(view: View, test: TextTest, text: str) -> list[str]:
    """Stored values like the text, best first, or none if something matches it."""
    element, key = test.subject
    labels = sorted(element.names & view.schema.labels.keys()) if element.names else [None]
    if _is_lookup(test):
        equal = (Condition(key.value, "eq", text),)
        if any(view.reader.scan(label, equal).total for label in labels):
            return []
        if key.value == NAME:
            refs = (
                ref for label in labels for ref in view.candidates(text, label) if label in (None, ref.label)
            )
            return list(dict.fromkeys(ref.name for ref in refs if ref.name != text))
    stored = sorted({value for value in _stored(view, test, labels) if isinstance(value, str)})
    matches, case = _PARTIAL.get(test.operator, str.__eq__), str.lower if test.ignores_case else str
    if any(matches(case(value), case(text)) for value in stored):
        return []
    stored = [value for value in stored if len(value) <= _LONGEST_TEXT]
    return [stored[at] for at in nearest(text, list(map(fold, stored)), _MOST_OFFERED)]


def _stored(view: View, test: TextTest, labels: Iterable[str | None]) -> Iterator[Any]:
    reader, (element, key) = view.reader, test.subject
    if element.kind == "edge":
        edges = reader.edges(frozenset(element.names or view.schema.types)).edge
        yield from (
            values_of(reader.edge_column(edges, key.value).unique()) if len(edges) <= _MOST_READ else ()
        )
        return
    for label in labels:
        nodes = reader.scan(label).nodes
        # A part of the values can't show that nothing matches, but the lookup has shown it already.
        if len(nodes) <= _MOST_READ or _is_lookup(test):
            yield from values_of(reader.node_column(nodes[:_MOST_READ], key.value).unique())
