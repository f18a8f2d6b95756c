"""A result's paths, or a small graph, as Mermaid or DOT."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from hopline.core.batches import FROM, KEY, NAME, TO
from hopline.core.errors import HoplineError
from hopline.core.results import Result
from hopline.core.schema import Triple
from hopline.sources.export.row_batches import each_row
from hopline.sources.vocabulary import HOP_MARKS

MOST_DRAWN = 2_000

_HOP = {"source", "type", "target"}


@dataclass
class Diagram:
    names: dict[str, str] = field(default_factory=dict)
    """By node id."""
    hops: dict[tuple[str, str, str], None] = field(default_factory=dict)
    """Source id, type with any marks, and target id, each once and in order."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_results(cls, results: list[Result]) -> Diagram:
        diagram = cls()
        for result in results:
            for found in _mappings([result.rows, result.values]):
                if found.keys() >= _HOP:
                    source, target = (diagram._add(found, f"{end}_id", end) for end in ("source", "target"))
                    caption = ", ".join([str(found["type"]), *filter(found.get, HOP_MARKS)])
                    diagram.hops[source, caption, target] = None
                elif found.keys() >= {"id", "name", "label"}:
                    diagram._add(found, "id", "name")
            if result.truncated:
                diagram.notes.append(f"Not complete: {result.hint or result.reason}")
        if not diagram.names:
            raise HoplineError("The result has no nodes to draw.")
        return diagram

    @classmethod
    def of_facts(cls, nodes: Mapping[str, pa.Table], edges: Mapping[Triple, pa.Table]) -> Diagram:
        if (size := sum(map(len, [*nodes.values(), *edges.values()]))) > MOST_DRAWN:
            raise HoplineError(
                f"The graph has {size:,} nodes and edges, and a diagram may have {MOST_DRAWN:,}. "
                "Draw one result with --result."
            )
        names = {
            f"{label}:{row[KEY]}": row[NAME] for label, table in nodes.items() for row in each_row(table)
        }
        hops = (
            (f"{triple.source}:{row[FROM]}", triple.type, f"{triple.target}:{row[TO]}")
            for triple, table in edges.items()
            for row in each_row(table)
        )
        return cls(names, dict.fromkeys(hops))

    def _add(self, found: Mapping[str, Any], id_field: str, name_field: str) -> str:
        id_ = str(found.get(id_field, found[name_field]))
        self.names.setdefault(id_, str(found[name_field]))
        return id_

    def _handles(self) -> dict[str, str]:
        """Made-up identifiers, so that graph text appears only inside quotes."""
        return {id_: f"n{number}" for number, id_ in enumerate(self.names)}

    def mermaid(self) -> str:
        handle = self._handles()
        lines = [
            *(f'{handle[id_]}["{mermaid_text(name)}"]' for id_, name in self.names.items()),
            *(
                f'{handle[one]} -->|"{mermaid_text(type_)}"| {handle[other]}'
                for one, type_, other in self.hops
            ),
            *(f'note{number}>"{mermaid_text(note)}"]' for number, note in enumerate(self.notes)),
        ]
        return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)

    def dot(self) -> str:
        handle = self._handles()
        lines = [
            "rankdir=LR",
            "node [shape=box]",
            *([f'label="{_for_dot(" ".join(self.notes))}"'] if self.notes else []),
            *(f'{handle[id_]} [label="{_for_dot(name)}"]' for id_, name in self.names.items()),
            *(
                f'{handle[one]} -> {handle[other]} [label="{_for_dot(type_)}"]'
                for one, type_, other in self.hops
            ),
        ]
        return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _mappings(value: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(value, Mapping):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _mappings(item)


def mermaid_text(text: str) -> str:
    """Mermaid reads HTML, Markdown and icons even inside quotes, so all but plain characters become codes."""
    shown = (each if each.isprintable() else " " for each in text or " ")
    return "".join(each if each.isalnum() or each in " .,/_-" else f"#{ord(each)};" for each in shown)


def _for_dot(text: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"}
    return "".join(escapes.get(each) or (each if each.isprintable() else " ") for each in text)
