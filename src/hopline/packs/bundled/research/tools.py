"""The Python behind `function:` in this folder's pack.yaml."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from hopline.core.arrays import NONE, Numbers, distinct, numbers
from hopline.core.columns import values_of
from hopline.core.errors import Refusal
from hopline.core.names import aliases_in, fold
from hopline.core.phrases import counted, listed
from hopline.core.results import Candidate, Result, Row
from hopline.core.values import shown
from hopline.packs import pack_function
from hopline.tools.bounds import report_bounds
from hopline.traversal.paths import page_of, rows_for
from hopline.traversal.view import View

_OTHER_NAMES = ("aliases", "title", "doi", "text")
_BETWEEN_CHECKS = 50_000


def _sentence(result: Result) -> str:
    def described(row: Row) -> str:
        words = row.get("title") or row.get("text")
        return f"{row['name']} ({row['label']}{f': {words}' if words else ''})"

    text, found = result.values["text"], [described(row) for row in result.rows]
    if resolved := result.values["resolved"]:
        is_shown = result.rows and result.rows[0]["id"] == resolved
        return f"'{text}' means {found[0] if is_shown else resolved}."
    matches = counted(result.total, "possible match", "possible matches")
    return f"'{text}' has {matches}: {listed(found, result.total, 'or')}."


@pack_function("research.resolve_entity", sentence=_sentence)
def resolve_entity(view: View, arguments: Any) -> Result:
    """`values.resolved` is an id only where one entity alone has the text as its name, or else as an alias or title."""
    reader, text = view.reader, arguments.text
    if not fold(text):
        raise Refusal("text has no letters or digits to look for.")
    label = view.label(arguments.label) if arguments.label else None
    [named], containing, pool = reader.lookup([text]), reader.search(text, label), reader.scan(label)
    matches = list(_under_other_names(view, pool.nodes, fold(text)))
    kinds = {
        "name": reader.with_label(named, label) if label else named,
        "alias": numbers([node for node, is_whole in matches if is_whole]),
        "partial": np.append(containing.nodes, numbers([node for node, _ in matches])),
    }
    taken = NONE
    for kind, nodes in kinds.items():
        kinds[kind] = distinct(nodes[~np.isin(nodes, taken)])
        taken = np.append(taken, kinds[kind])

    page = page_of(reader, kinds.values(), arguments.offset, arguments.limit)
    rows = rows_for(reader, page)
    for row, node, properties in zip(rows, page, reader.node_properties(numbers(page)), strict=True):
        row["match"] = next(kind for kind, nodes in kinds.items() if node in nodes)
        row |= {name: shown(properties[name]) for name in _OTHER_NAMES if name in properties}
    best = kinds["name"] if len(kinds["name"]) else kinds["alias"]
    values = {"text": text, "resolved": view.ref(int(best[0])).id if len(best) == 1 else None}
    result = Result(rows=rows, total=len(taken), values=values)
    if not result.total:
        result.outcome, result.message = "unknown_entity", f"No name, alias or title contains '{text}'."
        result.candidates = [Candidate(**ref.as_json()) for ref in view.candidates(text, label)]
    is_cut = any(found.total > len(found.nodes) for found in (containing, pool))
    return report_bounds(result, view, arguments, "node_limit" if is_cut else None, narrow="label")


def _under_other_names(view: View, nodes: Numbers, wanted: str) -> Iterator[tuple[int, bool]]:
    """Each node with another name that contains the text, and whether that is all of the name."""
    present = {name for shape in view.schema.labels.values() for name in shape.properties}
    for name in present.intersection(_OTHER_NAMES):
        for start in range(0, len(nodes), _BETWEEN_CHECKS):
            view.deadline.check()
            some = nodes[start : start + _BETWEEN_CHECKS]
            for node, value in zip(
                some.tolist(), values_of(view.reader.node_column(some, name)), strict=True
            ):
                each = aliases_in(value) if name == "aliases" else value
                for other in each if isinstance(each, list) else [each]:
                    if isinstance(other, str) and wanted in (folded := fold(other)):
                        yield node, wanted == folded.removeprefix("the ") or wanted == folded
