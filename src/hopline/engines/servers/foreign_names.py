"""Finds another program's nodes by the properties that name them, through that program's indexes where it has any."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from hopline.core.batches import NAME
from hopline.core.names import fold
from hopline.engines.servers.name_pieces import first_pieces, inner_pieces
from hopline.engines.servers.query_builder import QueryBuilder, any_of, chunks
from hopline.engines.servers.read_scope import Found, ReadScope
from hopline.engines.servers.schema_discovery import SAMPLE

_SEPARATORS = " _-\t\n\xa0–—"
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,18}")


class ForeignNames:
    """What the server matches loosely may be a few too many, so the caller checks it with `fold`."""

    def __init__(self, scope: ReadScope, most: int) -> None:
        self._scope, self._most, self._overview = scope, most, scope.overview

    def exactly(self, texts: Collection[str], labels: Collection[str]) -> Found:
        """The nodes with just such a key or name, or such a number where they have no key."""
        found: Found = {}
        for part in chunks(sorted(texts) if labels else []):
            query = self._scope.query()
            numbers = [int(text) for text in part if _WHOLE_NUMBER.fullmatch(text)]
            lists = {"text": query.bind(part)} | ({"number": query.bind(numbers)} if numbers else {})
            matches = list(self._exact_matches(query, labels, lists))
            if ids := [number for number in numbers if number >= 0]:
                is_wanted = any_of(query.has_label("n", label) for label in labels)
                matches.append(f"{query.nodes_by_id(ids)} WITH n WHERE {is_wanted}")
            found |= self._scope.find(query, matches, self._most)
        return found

    def loosely(self, texts: Collection[str]) -> Found:
        """The nodes with such a key or name in any letter case, and with any separators."""
        if not texts or not self._overview.namings:
            return {}
        query, forms = self._scope.query(), lower_forms(texts)
        pieces = {"contains": inner_pieces(forms), "starts with": first_pieces(forms)}
        bound = {use: query.bind(each) for use, each in pieces.items() if each}
        places = [
            (label, name) for label in self._overview.namings for name in self._naming_properties(label)
        ]
        matches = list(self._texts(query, places, bound))
        return self._scope.find(query, matches, self._most, is_one_of(query, forms))

    def containing(self, parts: Sequence[str], least: int, label: str | None, most: int) -> Found:
        """The nodes whose key or name holds at least so many of these folded parts."""
        query = self._scope.query()
        bound = {"contains": query.bind(pieces)} if (pieces := inner_pieces(parts)) else {}
        may_be_in_a_number = sum(_squashed(part).isdecimal() for part in parts) >= least
        places = [
            (each, name)
            for each in self._overview.namings
            if label in (None, each) or self._may_share_nodes(each)
            for name in self._naming_properties(each)
            if self._kind(each, name) != "number" or may_be_in_a_number
        ]
        matches = list(self._texts(query, places, bound, *([query.has_label("n", label)] if label else [])))
        test = holds_at_least(least, "text", [query.bind(_squashed(part)) for part in parts])
        return self._scope.find(query, matches, most, f"any(text IN [{_squashed_text(query)}] WHERE {test})")

    def _exact_matches(
        self, query: QueryBuilder, labels: Iterable[str], lists: dict[str, str]
    ) -> Iterator[str]:
        """One look in the index for each property that has one, and one scan of a label for all the others."""
        labels_by_test: dict[str, list[str]] = defaultdict(list)
        for label in labels:
            scanned = []
            for name in self._naming_properties(label):
                tests = {kind: f"{query.value('n', name)} IN {values}" for kind, values in lists.items()}
                if (label, name) in self._overview.indexes:
                    yield from (query.nodes_of(label, test) for test in tests.values())
                else:
                    # If the sample misjudged the kind, the loose lookup that follows a miss still finds the node.
                    known = self._kind(label, name)
                    scanned += [test for kind, test in tests.items() if known in (kind, "mixed", None)]
            if scanned:
                labels_by_test[any_of(scanned)].append(label)
        for test, alike in labels_by_test.items():
            yield from query.nodes_of_any(alike, test)

    def _texts(
        self, query: QueryBuilder, places: Iterable[tuple[str, str]], pieces: dict[str, str], *tests: str
    ) -> Iterator[str]:
        """Gives `n` and its `text` for each label and property: those that an index finds by the pieces, or all."""
        scanned: dict[str, list[str]] = defaultdict(list)
        for label, name in places:
            value, is_text = query.value("n", name), self._kind(label, name) == "text"
            uses = self._overview.indexes.get((label, name), ()) if self._is_large(label) else ()
            # Only text holds a piece. A whole number was left to the exact lookup, but part of one needs a scan.
            if use := next(
                (each for each in pieces if each in uses and (is_text or each == "starts with")), None
            ):
                match = query.nodes_of(label, f"{value} {use.upper()} piece", *tests)
                yield f"UNWIND {pieces[use]} AS piece {match} WITH n, {value} AS text"
            else:
                scanned[value].append(label)
        for value, labels in scanned.items():
            for match in query.nodes_of_any(labels, f"{value} IS NOT NULL", *tests):
                yield f"{match} WITH n, {value} AS text"

    def _naming_properties(self, label: str) -> list[str]:
        return [name for name in dict.fromkeys(self._overview.namings[label]) if name]

    def _kind(self, label: str, name: str) -> str | None:
        if name == NAME:  # The schema gives every label a `name` of text.
            return self._overview.captions[label].stored_name
        return self._overview.schema.labels[label].properties.get(name)

    def _is_large(self, label: str) -> bool:
        return self._overview.schema.labels[label].count > SAMPLE

    def _may_share_nodes(self, label: str) -> bool:
        """A node with two labels goes by the properties of one, which may not be the one that was asked for."""
        return len(set(self._overview.namings.values())) > 1 and not self._is_large(label)


def lower_forms(texts: Iterable[str]) -> set[str]:
    """A server can lower a name but not fold it, so both forms are looked for."""
    return {form for text in texts for form in (text.lower(), fold(text))}


def is_one_of(query: QueryBuilder, forms: Iterable[str]) -> str:
    """Tests `text` against `lower_forms`, whatever its letter case and separators."""
    return f"{_squashed_text(query)} IN {query.bind(sorted(set(map(_squashed, forms))))}"


def holds_at_least(least: int, text: str, parts: Sequence[str]) -> str:
    tests = [f"{text} CONTAINS {part}" for part in parts]
    if least == 1:
        return any_of(tests)
    return f"{' + '.join(f'CASE WHEN {test} THEN 1 ELSE 0 END' for test in tests)} >= {least}"


def _squashed_text(query: QueryBuilder) -> str:
    """`text`, as near to folded as plain Cypher gets."""
    form = "toLower(toStringOrNull(text))"
    for separator in _SEPARATORS:
        form = f"replace({form}, {query.bind(separator)}, '')"
    return f"replace({form}, 'ß', 'ss')"


def _squashed(text: str) -> str:
    return text.translate(dict.fromkeys(map(ord, _SEPARATORS))).replace("ß", "ss")
