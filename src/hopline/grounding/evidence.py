"""What the results hold, arranged for the rules to ask about."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from hopline.core.results import Row, Step
from hopline.core.schema import Schema
from hopline.grounding.conclusion import decisive, has_answer, live_checks
from hopline.grounding.passages import visible
from hopline.grounding.words import TOKEN, key_of, roots, words_in

_LONGEST_VALUE = 120


class Walked(NamedTuple):
    """An edge in a result, with each end as `key_of` its name."""

    source: str
    type: str
    target: str


class Wording:
    """Texts that can be searched for a phrase, whole words only."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = "\n".join(
            f" {' '.join(TOKEN.findall(visible(text).casefold()))} " for text in set(texts)
        )

    def __contains__(self, phrase: str) -> bool:
        written = " ".join(TOKEN.findall(phrase.casefold()))
        spaced = re.sub(r"[-_]", " ", written)
        forms = {written, spaced, spaced.replace(" ", "-"), spaced.replace(" ", "_")}
        return any(f" {form} " in self._text for form in forms)


class Evidence:
    def __init__(
        self,
        question: str,
        own: Sequence[Step],
        earlier: Sequence[Step],
        schema: Schema,
        tools: Iterable[str],
    ) -> None:
        self.question, self.schema, self._tools = visible(question), schema, tools
        self.steps = steps = [_as_evidence(step) for step in (*earlier, *own)]
        self.decisive = decisive(steps[len(earlier) :])
        self.answering = list(filter(has_answer, self.decisive))
        contents = [
            [step.result.rows, step.result.values, [each.model_dump() for each in step.result.candidates]]
            for step in steps
        ]
        self.records = list(dicts_in(contents))
        notes = [
            [step.result.message, step.result.hint]
            for step in steps
            if has_answer(step) and not queries_of(step)
        ]
        self.strings = set(strings_in([contents, notes]))
        self.held = Wording(self.strings)
        self.asked = Wording([question])
        self.tried = Wording(strings_in([[s.arguments, s.result.message, s.result.hint] for s in steps]))
        """The model's own arguments, and their echoes. They show what it looked for, not what there is."""
        self.searched = Wording(strings_in([step.arguments for step in steps if has_answer(step)]))

    @cached_property
    def nodes(self) -> dict[str, str]:
        """The name of each node in a result, by its id."""
        named = {}
        for record in self.records:
            for id_field, name_field in (("id", "name"), ("source_id", "source"), ("target_id", "target")):
                if isinstance(record.get(id_field), str) and isinstance(record.get(name_field), str):
                    named[record[id_field]] = visible(record[name_field])
        return named

    @cached_property
    def names(self) -> dict[str, str]:
        """Each way to write a node (its name, key or id), to the `key_of` its name."""
        ways: dict[str, str] = {}
        for node_id, name in self.nodes.items():
            key = node_id.partition(":")[2]
            ways |= dict.fromkeys(map(key_of, [node_id] if key.isdigit() else [node_id, key]), key_of(name))
        return ways | {key_of(name): key_of(name) for name in self.nodes.values()}

    @cached_property
    def labels(self) -> dict[str, set[str]]:
        labels = defaultdict(set)
        for node_id, name in self.nodes.items():
            labels[key_of(name)].add(node_id.partition(":")[0])
        return dict(labels)

    @cached_property
    def values(self) -> set[str]:
        """The short texts, such as a city or a status."""
        return keys_in(list(self.strings))

    @cached_property
    def edges(self) -> set[Walked]:
        return set(filter(None, map(walked, self.records)))

    @cached_property
    def terms(self) -> set[str]:
        """The graph's and the tools' own identifiers: labels, types, properties, columns and arguments."""
        shapes = (*self.schema.labels.values(), *self.schema.triples.values())
        fields = {name for record in self.records for name in record}
        fields |= {name for step in self.steps for name in (*step.arguments, *type(step.result).model_fields)}
        fields |= {word for step in self.steps for word in (step.result.outcome, step.result.reason or "")}
        properties = {name for shape in shapes for name in shape.properties}
        return set(map(key_of, {*self.schema.labels, *self.schema.types, *self._tools, *fields, *properties}))

    @cached_property
    def term_roots(self) -> set[str]:
        return _roots_of([*self.terms, *self.schema.labels, *self.schema.types])

    @cached_property
    def label_roots(self) -> set[str]:
        return _roots_of(self.schema.labels) | ({"people"} if "Person" in self.schema.labels else set())

    @cached_property
    def relation_roots(self) -> set[str]:
        return _roots_of(self.schema.types)

    @cached_property
    def question_roots(self) -> set[str]:
        return _roots_of([self.question])


def queries_of(step: Step) -> list[str]:
    """A step's Cypher, as it was written and as it ran."""
    return list(strings_in([step.arguments.get("query"), step.result.values.get("query")]))


def _as_evidence(step: Step) -> Step:
    """Without a model's own words that came back in the result, and without what is known to be out of date."""
    values = {name: value for name, value in step.result.values.items() if name not in ("query", "plan")}
    if checks := live_checks(step):
        values["live"] = [each | {"graph": None} if each["state"] == "changed" else each for each in checks]
    rows = [row for row in step.result.rows if not (step.tool == "recall" and row.get("stale"))]
    return step.model_copy(update={"result": step.result.model_copy(update={"values": values, "rows": rows})})


def _roots_of(identifiers: Iterable[str]) -> set[str]:
    return {root for identifier in identifiers for word in words_in(identifier) for root in roots(word)}


def walked(record: Row) -> Walked | None:
    parts = [record.get(name) for name in ("source", "type", "target")]
    if "source_id" in record and all(isinstance(part, str) for part in parts):
        source, relation, target = map(str, parts)
        return Walked(key_of(visible(source)), relation, key_of(visible(target)))
    return None


def leaves_in(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves_in(item)
    else:
        yield value


def strings_in(value: Any) -> Iterator[str]:
    return (leaf for leaf in leaves_in(value) if isinstance(leaf, str))


def keys_in(value: Any) -> set[str]:
    return {key_of(visible(text)) for text in strings_in(value) if len(text) <= _LONGEST_VALUE} - {""}


def dicts_in(value: Any) -> Iterator[Row]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from dicts_in(item)


def without_path(row: Row) -> Row:
    return {name: value for name, value in row.items() if name not in ("path", "label", "sources")}
