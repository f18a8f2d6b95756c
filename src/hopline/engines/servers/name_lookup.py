"""Finds nodes by key or name. Ours have indexed hashes of both; another program's are compared one by one."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from hopline.core.batches import KEY
from hopline.core.names import NodeRef, fold, nearest
from hopline.engines.servers.query_builder import FALSE, QueryBuilder, any_of, where
from hopline.engines.servers.read_scope import ReadScope, chunks
from hopline.engines.servers.schema_discovery import SAMPLE
from hopline.engines.servers.server_connection import Select
from hopline.engines.servers.stored_form import FOLDED, KEY_HASH, NAME_HASH, hash_of

# Up to this many names, comparing a misspelling with every one is quick enough.
_FEW_NAMES = 20_000
_LABELS_AT_ONCE = 50
_SEPARATORS = " _-\t\n\xa0–—"
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,18}")

Found = dict[int, NodeRef]


class NameLookup:
    def __init__(self, scope: ReadScope, most: int) -> None:
        self._scope, self._most = scope, most
        self._labels = list(scope.overview.schema.labels)
        self._own_labels = [label for label in self._labels if label in scope.overview.head.schema.labels]
        self._namings = scope.overview.namings

    def lookup(self, texts: Sequence[str]) -> list[list[int]]:
        """For each text, the nodes whose id it is, or whose key or name it is once both are folded."""
        keys = {text: list(self._keys_in(text)) for text in texts}
        spellings = {*texts, *(key for each in keys.values() for _, key in each)}
        found = self.ours(spellings, self._own_labels) | self.theirs(spellings, self._namings)
        if self._namings:
            # Scanning a large label is spared where an index may have answered.
            exact = {text for ref in found.values() for text in (ref.id, ref.key, ref.name)}
            small = [
                label for label in self._namings if self._scope.overview.schema.labels[label].count <= SAMPLE
            ]
            found |= self._loosely(spellings, small)
            found |= self._loosely(set(texts) - exact, self._namings.keys() - small)
        by_text: dict[str, set[int]] = defaultdict(set)
        by_key: dict[tuple[str, str], set[int]] = defaultdict(set)
        for node, (ref, labels, _) in zip(found, self._scope.identities(list(found)), strict=True):
            for text in (ref.key, ref.name):
                by_text[fold(text)].add(node)
            for label in labels:
                by_key[label, ref.key].add(node)
        return [sorted(by_text[fold(text)].union(*(by_key[key] for key in keys[text]))) for text in texts]

    def search(self, text: str, label: str | None) -> tuple[list[int], bool]:
        """The nodes whose folded key or name contains the folded text, and whether those are all."""
        wanted = fold(text)
        found = self._where(label, lambda query, of: self._contains(query, of, wanted), self._most + 1)
        nodes = [node for node, ref in found.items() if wanted in fold(ref.key) or wanted in fold(ref.name)]
        return nodes[: self._most], len(found) <= self._most

    def similar(self, text: str, most: int) -> list[int]:
        if sum(shape.count for shape in self._scope.overview.schema.labels.values()) <= _FEW_NAMES:
            pool = self._where(None, lambda query, label: "true", _FEW_NAMES)
        else:
            pool = self._sharing_thirds(fold(text), 2) or self._sharing_thirds(fold(text), 1)
        nodes = sorted(pool, key=lambda node: (f"{pool[node].label}:", pool[node].key))
        return [nodes[at] for at in nearest(text, [fold(pool[node].name) for node in nodes], most)]

    def ours(self, texts: Collection[str], labels: Sequence[str]) -> Found:
        """A few more than those with such a key or name, since hashes can clash."""
        found: Found = {}
        for some in chunks(labels, _LABELS_AT_ONCE):
            for hashes in chunks(sorted(set(map(hash_of, texts)))):
                query = self._scope.query()
                each = f"UNWIND {query.bind_plain(hashes)} AS wanted"
                matches = [
                    f"{each} MATCH (n:{query.spelling.quoted('label', label)} {{{column}: wanted}})"
                    f" WITH n{where(query.sees_node('n'))}"
                    for label in some
                    for column in (KEY_HASH, NAME_HASH)
                ]
                found |= self._identified(query, matches)
        return found

    def theirs(self, texts: Collection[str], labels: Iterable[str]) -> Found:
        """Another program's nodes with just such a key or name. An index on the property is used."""
        found: Found = {}
        for some in chunks(list(labels), _LABELS_AT_ONCE):
            for part in chunks(sorted(texts)):
                query = self._scope.query()
                numbers = [int(text) for text in part if _WHOLE_NUMBER.fullmatch(text)]
                lists = [query.bind(values) for values in (list(part), numbers) if values]
                matches = [
                    query.nodes_of(label, f"{query.value('n', name)} IN {values}")
                    for label in some
                    for name in set(self._namings[label])
                    for values in lists
                    if name
                ]
                if ids := [number for number in numbers if number >= 0]:
                    matches.append(
                        f"{query.nodes_by_id(ids)} WITH n WHERE {self._has_any_label(query, some)}"
                    )
                found |= self._identified(query, matches)
        return found

    def _has_any_label(self, query: QueryBuilder, labels: Iterable[str]) -> str:
        return any_of(query.has_label("n", label) for label in labels)

    def _keys_in(self, text: str) -> Iterator[tuple[str, str]]:
        labels = self._labels if ":" in text else ()
        return ((label, text[len(label) + 1 :]) for label in labels if text.startswith(f"{label}:"))

    def _loosely(self, texts: Collection[str], labels: Collection[str]) -> Found:
        found: Found = {}
        for some in chunks(sorted(labels) if texts else [], _LABELS_AT_ONCE):
            query = self._scope.query()
            wanted = query.bind(
                sorted({_squashed(form) for text in texts for form in (text.lower(), fold(text))})
            )
            tests = {
                label: any_of(f"{form} IN {wanted}" for form in self._forms(query, label)) for label in some
            }
            found |= self._identified(query, [query.nodes_of(label, test) for label, test in tests.items()])
        return found

    def _forms(self, query: QueryBuilder, label: str) -> Iterator[str]:
        """The name and the key, as near to folded as plain Cypher gets. What they match is checked here."""
        for name in filter(None, set(self._namings[label])):
            form = f"toLower(toStringOrNull({query.value('n', name)}))"
            for separator in _SEPARATORS:
                form = f"replace({form}, {query.bind(separator)}, '')"
            yield f"replace({form}, 'ß', 'ss')"

    def _contains(self, query: QueryBuilder, label: str | None, folded: str) -> str:
        """A label of None stands for our own nodes."""
        if label is None:
            return f"n.{FOLDED} CONTAINS {query.bind(folded)}"
        wanted = query.bind(_squashed(folded))
        return any_of(f"{form} CONTAINS {wanted}" for form in self._forms(query, label))

    def _sharing_thirds(self, folded: str, least: int) -> Found:
        """One slip leaves two thirds of a name as they were, or one if it falls between them."""
        thirds = [folded[len(folded) * at // 3 : len(folded) * (at + 1) // 3] for at in range(3)]

        def test(query: QueryBuilder, label: str | None) -> str:
            shared = (f"CASE WHEN {self._contains(query, label, each)} THEN 1 ELSE 0 END" for each in thirds)
            return f"{' + '.join(shared)} >= {least}"

        return self._where(None, test, _FEW_NAMES)

    def _where(self, label: str | None, test: Callable[[QueryBuilder, str | None], str], most: int) -> Found:
        """The nodes that pass the test for our own nodes, or the one for a label of another program's."""
        query = self._scope.query()
        own = f"n.{KEY} IS NOT NULL AND {test(query, None)}" if self._own_labels else FALSE
        matches = [] if own == FALSE else [query.nodes_of(label, own)]
        within = [] if label is None else [query.has_label("n", label)]
        beside = {each for each in self._namings if label in (None, each) or self._may_share_nodes(each)}
        matches += [query.nodes_of(each, *within, test(query, each)) for each in sorted(beside)]
        found: Found = {}
        for some in chunks(matches, _LABELS_AT_ONCE):
            found |= self._identified(query, some, most) if len(found) < most else {}
        return found

    def _may_share_nodes(self, label: str) -> bool:
        """A node with two labels goes by the properties of one, which may not be the one that was asked for."""
        return (
            len(set(self._namings.values())) > 1 and self._scope.overview.schema.labels[label].count <= SAMPLE
        )

    def _identified(self, query: QueryBuilder, matches: Sequence[str], most: int | None = None) -> Found:
        columns = ["id(n)", *self._scope.identity_columns(query)]
        rows = self._scope.read(query, *(Select(match, columns, most or self._most) for match in matches))
        return {row[0]: self._scope.learn(row[0], row[1:]).ref for row in rows}


def _squashed(text: str) -> str:
    return text.translate(dict.fromkeys(map(ord, _SEPARATORS))).replace("ß", "ss")
