"""`schema`, `find` and `sample`: what is in the graph."""

from __future__ import annotations

from typing import Any

import numpy as np
from pydantic import Field

from hopline.core.arrays import distinct, numbers
from hopline.core.batches import NAME
from hopline.core.phrases import counted, listed
from hopline.core.results import Candidate, Result
from hopline.core.schema import KindSummary
from hopline.core.values import shown
from hopline.sources.vocabulary import INCIDENT, SERVICE
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import Arguments, Paged, Tool, examples
from hopline.tools.sentences import capitalised, names_in, total_of
from hopline.traversal.paths import page_of, rows_for
from hopline.traversal.view import View

# Past this many, the whole schema leaves properties out, and they are asked for by label.
MOST_LISTED_PROPERTIES = 150


class SchemaArguments(Arguments):
    label: str | None = Field(None, description="Show one label, with all its properties and relations.")


def schema(view: View, arguments: SchemaArguments) -> Result:
    labels, triples = view.schema.labels, view.schema.triples
    if arguments.label is not None:
        label = view.label(arguments.label)
        labels = {label: labels[label]}
        triples = {
            triple: shape for triple, shape in triples.items() if label in (triple.source, triple.target)
        }
    shapes = [*labels.values(), *triples.values()]
    detailed = arguments.label is not None or sum(len(s.properties) for s in shapes) <= MOST_LISTED_PROPERTIES

    def entry(head: dict[str, str], shape: KindSummary) -> dict[str, Any]:
        return {**head, "count": shape.count} | ({"properties": dict(shape.properties)} if detailed else {})

    values = {
        "labels": [entry({"label": label}, shape) for label, shape in labels.items()],
        "relations": [entry(triple._asdict(), shape) for triple, shape in triples.items()],
    }
    notes = (
        [] if detailed else ["Properties are left out of a schema this large; give a label to see its own."]
    )
    notes += (
        []
        if view.schema.complete
        else ["Properties and label pairs come from a sample, and counts of relations may be too low."]
    )
    notes += view.reader.advice()
    return Result(values=values, total=len(labels), message=" ".join(notes) or None)


class FindArguments(Paged):
    text: str = Field(min_length=1, max_length=2_000, description="Part of a name or key.")
    label: str | None = Field(None, description="Look only at entities with this label.")


def find(view: View, arguments: FindArguments) -> Result:
    reader, label = view.reader, arguments.label and view.label(arguments.label)
    exact = distinct(np.concatenate([*reader.lookup([arguments.text]), reader.aliased(arguments.text)]))
    exact = reader.with_label(exact, label) if label else exact
    found = reader.search(arguments.text, label or None)
    partial = found.nodes[~np.isin(found.nodes, exact)]
    nodes = page_of(reader, [exact, partial], arguments.offset, arguments.limit)
    rows = rows_for(reader, nodes)
    for row, is_exact in zip(rows, np.isin(nodes, exact).tolist(), strict=True):
        row["match"] = "exact" if is_exact else "partial"
    result = Result(rows=rows, total=len(exact) + len(partial))
    if not result.total:
        result.outcome = "not_in_graph"
        result.message = f"No name in the graph contains '{arguments.text}'."
        result.candidates = [Candidate(**ref.as_json()) for ref in view.candidates(arguments.text, label)]
    stopped = found.total > len(found.nodes)
    return report_bounds(result, view, arguments, "node_limit" if stopped else None, narrow="label")


class SampleArguments(Paged):
    label: str | None = Field(
        None, description="The label to list. By default, a few entities of every label."
    )


def sample(view: View, arguments: SampleArguments) -> Result:
    reader = view.reader
    labels = [view.label(arguments.label)] if arguments.label else list(view.schema.labels)
    end = arguments.offset + arguments.limit
    found = [reader.scan(label) for label in labels]
    # Labels take turns, so that a short page shows some of each.
    turns = [
        (turn, at, node)
        for at, each in enumerate(found)
        for turn, node in enumerate(page_of(reader, [each.nodes], 0, end))
    ]
    nodes = [node for *_, node in sorted(turns)[arguments.offset : end]]
    rows = rows_for(reader, nodes)
    for row, properties in zip(rows, reader.node_properties(numbers(nodes)), strict=True):
        row["properties"] = shown({name: value for name, value in properties.items() if name != NAME})
    result = Result(rows=rows, total=sum(each.total for each in found))
    if arguments.label and labels[0] in (SERVICE, INCIDENT):
        result.values["label"] = labels[0]
    if not result.total:
        result.outcome, result.message = "not_in_graph", "The graph has no entities."
    return report_bounds(result, view, arguments)


def _schema_sentence(result: Result) -> str:
    labels = [f"{each['label']} ({each['count']:,})" for each in result.values["labels"]]
    types = sorted({each["type"] for each in result.values["relations"]})
    return (
        f"The graph has {counted(len(labels), 'label')}{': ' * bool(labels)}{listed(labels)}. "
        f"It has {counted(len(types), 'relation')}{': ' * bool(types)}{listed(types)}."
    )


def _listing_sentence(result: Result) -> str:
    label = result.values.get("label", "")
    nouns = (label.lower(), None) if label in (SERVICE, INCIDENT) else ("entity", "entities")
    return f"{capitalised(total_of(result, *nouns))}: {names_in(result)}."


TOOLS = (
    Tool(
        "schema",
        "The graph's labels and relations, with their directions, counts and properties.",
        SchemaArguments,
        schema,
        examples=examples(
            "What is in the graph?",
            "Show the schema",
            "What relations does the graph have?",
            "What properties does a {label} have?",
        ),
        sentence=_schema_sentence,
    ),
    Tool(
        "find",
        "Entities whose name or key contains some text. Exact matches, by alias too, come first.",
        FindArguments,
        find,
        examples=examples("Find {text}", "Which {label} have {text} in the name?"),
        sentence=_listing_sentence,
    ),
    Tool(
        "sample",
        "Entities of a label, by name, with their properties. The total counts them all.",
        SampleArguments,
        sample,
        examples=examples("List the {label}", "How many {label} are there?", "What {label} are there?"),
        sentence=_listing_sentence,
    ),
)
