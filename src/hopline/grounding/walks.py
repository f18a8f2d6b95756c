"""Which entities the results link, and how."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import Any

from hopline.core.batches import DEFAULT_TYPE
from hopline.grounding.conclusion import has_answer
from hopline.grounding.evidence import (
    Evidence,
    Wording,
    dicts_in,
    keys_in,
    strings_in,
    walked,
    without_path,
)
from hopline.grounding.words import is_form_of, key_of, listed_as, roots, words_in

_NEEDING = frozenset(
    {"depend", "dependent", "dependant", "reliant", "rely", "need", "require", "call", "use"}
)
_MUTUAL = frozenset(
    {"know", "friend", "marry", "spouse", "sibling", "connect", "link", "relate", "similar", "border"}
)
_CHAINING = frozenset(
    {"depend", "part", "contain", "locate", "report", "require", "derive", "include", "use", "need"}
)


class Walks:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self.edges = evidence, evidence.edges
        self._onward: dict[str | None, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for source, relation, target in self.edges:
            self._onward[relation][source].add(target)
            self._onward[None][source].add(target)
        self.starts = keys_in([step.result.values.get("entity") for step in evidence.steps])

    def onward(self, relation: str | None) -> dict[str, set[str]]:
        return self._onward[relation]

    def relation_called(self, text: str) -> str | None:
        return next((each for each in self._evidence.schema.types if key_of(each) == key_of(text)), None)

    def relation_meant(self, words: list[str]) -> str | None:
        """The one relation that the words between two names express, if they say nothing else."""
        content = [
            word
            for word in words
            if word not in listed_as("filler") and not (word.endswith("ly") and word != "rely")
        ]
        content = [word for word in content if word not in ("service", "team")] or content
        types = self._evidence.schema.types
        fitting = [relation for relation in types if _expresses(content, relation)]
        if not fitting and DEFAULT_TYPE in types and len(content) == 1 and is_form_of(content[0], _NEEDING):
            return DEFAULT_TYPE
        return fitting[0] if len(fitting) == 1 else None

    def supports(self, source: str, relation: str, target: str, *, direct: bool, roundabout: bool) -> bool:
        words = words_in(relation)
        chains = any(is_form_of(word, _CHAINING) for word in words)
        along, against = (
            b in self.onward(relation).get(a, ()) for a, b in ((source, target), (target, source))
        )
        if along or source == target:
            return True
        if any(is_form_of(word, _MUTUAL) for word in words):
            return (
                against
                or self.share_a_row(source, target)
                or (roundabout and self.are_joined(source, target))
            )
        if not self._schema_allows(source, relation, target):
            # It reads the type the other way, or sums up several hops, as in "Dana is on call for cart".
            return against or (
                self.are_joined(source, target) and (chains or not self.are_adjacent(source, target))
            )
        if not direct and (chains or roundabout) and self._reaches(source, target):
            return True
        # A row's columns don't say how its names are related, so a walked edge between them outranks it.
        return self.share_a_row(source, target) and not self.are_adjacent(source, target)

    def are_adjacent(self, one: str, other: str) -> bool:
        return other in self.onward(None).get(one, ()) or one in self.onward(None).get(other, ())

    def are_joined(self, one: str, other: str) -> bool:
        return (
            self._reaches(one, other)
            or self._reaches(other, one)
            or any({one, other} <= chain for chain in self._chains)
            or self.share_a_row(one, other)
        )

    def share_a_row(self, one: str, other: str) -> bool:
        """Whether a result puts them together without a path, as a column of owners or a Cypher row does."""
        return any(
            (one in these and other in those) or (other in these and one in those)
            for these, those in self._rows
        ) or any(one in text and other in text for text in self._prose)

    def _schema_allows(self, source: str, relation: str, target: str) -> bool:
        labels = self._evidence.labels
        return any(
            triple.type == relation
            and triple.source in labels.get(source, [triple.source])
            and triple.target in labels.get(target, [triple.target])
            for triple in self._evidence.schema.triples
        )

    def _reaches(self, source: str, target: str) -> bool:
        onward, seen, frontier = self.onward(None), {source}, {source}
        while frontier and target not in seen:
            frontier = {node for each in frontier for node in onward.get(each, ())} - seen
            seen |= frontier
        return target in seen

    @cached_property
    def _chains(self) -> list[set[str]]:
        """All that each row holds, on its path or beside it."""
        return [keys_in(record) for record in self._evidence.records if record.get("path")]

    @cached_property
    def _prose(self) -> list[Wording]:
        """Free text, such as a note or a summary, can say that two things are linked."""
        remembered = [step.result.rows for step in self._evidence.steps if step.tool == "recall"]
        return [Wording([text]) for text in strings_in(remembered) if " " in text]

    @cached_property
    def _rows(self) -> list[tuple[set[str] | Wording, set[str] | Wording]]:
        pairs: list[tuple[set[str] | Wording, set[str] | Wording]] = []
        for step in filter(has_answer, self._evidence.steps):
            result, asked = step.result, Wording(strings_in(step.arguments))
            if step.tool in ("find", "sample", "schema", "rank"):
                continue
            subject = keys_in(result.values.get("entity"))
            rest = {k: v for k, v in result.values.items() if not (isinstance(v, dict) and "id" in v)}
            for record in (*dicts_in(result.rows), *dicts_in(list(rest.values()))):
                if walked(record) or record.keys() <= {"id", "name", "label"}:
                    continue
                cells = keys_in(_without_hops(without_path(record)))
                beside = (
                    cells - keys_in([record.get("id"), record.get("name")]) if record.get("path") else cells
                )
                pairs += [(cells, cells), (beside, asked), (beside, subject)]
            # A value that only lists some of the rows adds nothing to their paths.
            listed = keys_in([value for value in rest.values() if not any(dicts_in(value))])
            on_paths = keys_in([row.get("name") for row in result.rows if row.get("path")])
            pairs.append((listed - on_paths, subject or asked))
        return pairs


def _without_hops(value: Any) -> Any:
    """Names on a path are linked by its hops alone."""
    if isinstance(value, list):
        return list(map(_without_hops, value))
    if isinstance(value, dict):
        return [] if walked(value) or value.get("path") else list(map(_without_hops, value.values()))
    return value


def _expresses(words: list[str], relation: str) -> bool:
    own = [word for word in words_in(relation) if word not in listed_as("filler")]
    if not words or not own:
        return False
    return "".join(words) == "".join(own) or (
        len(words) == len(own)
        and all(roots(said) & roots(word) for said, word in zip(words, own, strict=True))
    )
