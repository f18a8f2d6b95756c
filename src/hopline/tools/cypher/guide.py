"""What a model is told before it writes Cypher."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from itertools import islice
from typing import Any

from hopline.core.errors import OutOfTime, Refusal
from hopline.core.values import is_number
from hopline.cypher import check_cypher
from hopline.cypher.examples import QueryExample, nearest_first
from hopline.cypher.model_guide import MOST_EXAMPLES, labels_to_teach, lesson
from hopline.text.words import topics_in
from hopline.traversal.view import View

_NODES_SAMPLED = 20
_VALUES_SHOWN = 2
_LONGEST_SAMPLE = 40


def cypher_guide(view: View, question: str = "", examples: Iterable[QueryExample] = ()) -> str:
    """The schema with sample values, notes on the dialect, and the examples nearest to the question.

    One of the given `examples` is shown only once it has passed the guard and run on this graph.
    """
    samples = {label: samples_of(view, label) for label in labels_to_teach(view.schema, question)}
    asked = topics_in(question)
    near = (
        each for each in nearest_first(question, examples) if not asked or asked & topics_in(each.question)
    )
    own = list(islice((each for each in near if _runs(view, each)), MOST_EXAMPLES - 1))
    return lesson(view.reader.stored_schema(), view.dialect, samples, question, own)


def samples_of(view: View, label: str) -> dict[str, list[Any]]:
    def read() -> dict[str, list[Any]]:
        view.deadline.check()
        kinds, found = view.schema.labels[label].properties, dict[str, list[Any]]()
        for properties in view.reader.node_properties(view.reader.scan(label).nodes[:_NODES_SAMPLED]):
            for name, value in properties.items():
                values = found.setdefault(name, [])
                if kinds.get(name) != "mixed" and _is_brief(value) and value not in values:
                    values.append(value)
        return {name: values[:_VALUES_SHOWN] for name, values in found.items()}

    try:
        return view.reader.cache.get(("cypher samples", label), read)
    except OutOfTime:
        return {}


def _is_brief(value: Any) -> bool:
    if isinstance(value, str):
        return 0 < len(value) <= _LONGEST_SAMPLE and value.isprintable()
    return is_number(value) or isinstance(value, date)


def _runs(view: View, example: QueryExample) -> bool:
    def attempt() -> bool:
        verdict = check_cypher(example.query, view.reader.stored_schema())
        if not verdict.allowed or verdict.repairs or verdict.parameters:
            return False
        try:
            view.query(verdict.query, {}, max_rows=1)
        except Refusal:
            return False
        return True

    try:
        return view.reader.cache.get(("cypher example", example.query), attempt)
    except OutOfTime:
        return False
