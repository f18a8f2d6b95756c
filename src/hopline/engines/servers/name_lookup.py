"""Finds nodes by id, key or name. Ours have indexed hashes of their key and name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from hopline.core.batches import KEY
from hopline.core.names import fold, nearest
from hopline.engines.servers.foreign_names import ForeignNames, holds_at_least
from hopline.engines.servers.query_builder import chunks, where
from hopline.engines.servers.read_scope import Found, ReadScope
from hopline.engines.servers.stored_form import FOLDED, KEY_HASH, NAME_HASH, hash_of

# Up to this many names, comparing a misspelling with every one is quick enough.
_FEW_NAMES = 20_000


class NameLookup:
    def __init__(self, scope: ReadScope, most: int) -> None:
        self.theirs = ForeignNames(scope, most)
        self._scope, self._most = scope, most
        self._labels = scope.overview.schema.labels
        self._own_labels = [label for label in self._labels if label in scope.overview.head.schema.labels]
        self._their_labels = scope.overview.namings.keys()

    def lookup(self, texts: Sequence[str]) -> list[list[int]]:
        """For each text, the nodes whose id it is, or whose key or name it is once both are folded."""
        spellings = {*texts, *(key for text in texts for _, key in self._as_ids(text))}
        found = self.ours(spellings, self._own_labels)
        if self._their_labels:
            found |= self._theirs_called(texts, found)
        by_text: dict[str, set[int]] = defaultdict(set)
        by_id: dict[tuple[str, str], set[int]] = defaultdict(set)
        for node, (ref, labels, _) in zip(found, self._scope.identities(list(found)), strict=True):
            for text in (ref.key, ref.name):
                by_text[fold(text)].add(node)
            for label in labels:
                by_id[label, ref.key].add(node)
        return [
            sorted(by_text[fold(text)].union(*(by_id[each] for each in self._as_ids(text)))) for text in texts
        ]

    def search(self, text: str, label: str | None) -> tuple[list[int], bool]:
        """The nodes whose folded key or name contains the folded text, and whether those are all."""
        wanted = fold(text)
        found = self._containing([wanted], 1, label, self._most + 1)
        nodes = [node for node, ref in found.items() if wanted in fold(ref.key) or wanted in fold(ref.name)]
        return nodes[: self._most], len(found) <= self._most

    def similar(self, text: str, most: int) -> list[int]:
        if sum(shape.count for shape in self._labels.values()) <= _FEW_NAMES:
            query = self._scope.query()
            pool = self._scope.find(query, [query.nodes_of(None)], _FEW_NAMES)
        else:
            # One slip leaves two thirds of a name as they were, or one if it falls between them.
            folded = fold(text)
            thirds = [folded[len(folded) * at // 3 : len(folded) * (at + 1) // 3] for at in range(3)]
            pool = self._containing(thirds, 2, None, _FEW_NAMES) or self._containing(
                thirds, 1, None, _FEW_NAMES
            )
        nodes = sorted(pool, key=lambda node: (f"{pool[node].label}:", pool[node].key))
        return [nodes[at] for at in nearest(text, [fold(pool[node].name) for node in nodes], most)]

    def ours(self, texts: Collection[str], labels: Sequence[str]) -> Found:
        """A few more than those with such a key or name, since hashes can clash."""
        found: Found = {}
        for hashes in chunks(sorted(set(map(hash_of, texts)))):
            query = self._scope.query()
            each = f"UNWIND {query.bind_plain(hashes)} AS wanted"
            matches = [
                f"{each} MATCH (n:{query.spelling.quoted('label', label)} {{{column}: wanted}})"
                f" WITH n{where(query.sees_node('n'))}"
                for label in labels
                for column in (KEY_HASH, NAME_HASH)
            ]
            found |= self._scope.find(query, matches, self._most)
        return found

    def _theirs_called(self, texts: Sequence[str], ours: Found) -> Found:
        """From the cheapest way to look to the dearest. A text that is found just as written goes no further."""
        found = dict(ours)

        def unmatched() -> set[str]:
            return set(texts) - {text for ref in found.values() for text in (ref.id, ref.key, ref.name)}

        ids = [(label, key) for text in unmatched() for label, key in self._as_ids(text)]
        labels = sorted(self._their_labels & {label for label, _ in ids})
        found |= self.theirs.exactly({key for _, key in ids}, labels)
        # The usual spellings come too, in case the caller wants another label than the exact match has.
        usual = {form for text in unmatched() for form in (text, text.lower(), text.upper(), text.title())}
        found |= self.theirs.exactly(usual, self._their_labels)
        rest = unmatched()
        return found | self.theirs.loosely(rest | {key for text in rest for _, key in self._as_ids(text)})

    def _containing(self, parts: Sequence[str], least: int, label: str | None, most: int) -> Found:
        query = self._scope.query()
        test = holds_at_least(least, f"n.{FOLDED}", [query.bind(part) for part in parts])
        matches = [query.nodes_of(label, f"n.{KEY} IS NOT NULL", test)] if self._own_labels else []
        return self._scope.find(query, matches, most) | self.theirs.containing(parts, least, label, most)

    def _as_ids(self, text: str) -> Iterator[tuple[str, str]]:
        """Each label and key that the text could be the id of."""
        labels = self._labels if ":" in text else ()
        return ((label, text[len(label) + 1 :]) for label in labels if text.startswith(f"{label}:"))
