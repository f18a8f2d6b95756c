"""Writes a graph out, or a result as a diagram."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from pydantic import BaseModel

from hopline.core.errors import FileError, HoplineError, did_you_mean
from hopline.core.limits import Deadline
from hopline.core.policy import EVERYTHING
from hopline.core.records import SOURCE_KIND, Record
from hopline.core.results import Result
from hopline.engines.tenant import Tenant
from hopline.engines.writes import dump
from hopline.files.writing import replacing
from hopline.sources.export import facts as writers
from hopline.sources.export.backup import write_backup
from hopline.sources.export.diagram import Diagram

FORMATS = ("jsonl", "csv", "graphml", "mermaid", "dot")
DIAGRAMS = ("mermaid", "dot")

_ENDINGS = {"json": "jsonl", "ndjson": "jsonl", "xml": "graphml", "mmd": "mermaid", "gv": "dot"}


class ExportReport(BaseModel):
    format: str
    files: list[str]
    nodes: int
    edges: int
    records: int = 0


def format_for(path: Path | None, given: str | None, default: str) -> str:
    """The format that was asked for, or else the one that the file's ending implies."""
    if given is None and path is not None:
        ending = Path(path.name.lower().removesuffix(".gz")).suffix.lstrip(".")
        if (given := _ENDINGS.get(ending, ending)) not in FORMATS:
            raise HoplineError(
                f"The name {path} doesn't imply a format. Choose from: {', '.join(FORMATS)}, with --format."
            )
    if (given := given or default) not in FORMATS:
        raise HoplineError(f"There is no format {given}. {did_you_mean(given, FORMATS)}")
    return given


def export(tenant: Tenant, path: Path | None, format_: str | None, base: Path) -> ExportReport:
    """With no path, to standard output. CSV is two files, so its path is a folder."""
    chosen = format_for(path, format_, "jsonl")
    files = _files(path, chosen)
    tenant.facts.read(EVERYTHING, Deadline(60), 0)  # Refuses a store that was never loaded.
    _keep_off_sources(tenant, files, base)
    contents = tenant.facts.contents()
    nodes, edges = contents.facts.nodes, contents.facts.edges
    records: list[Record] = []
    if chosen == "csv":
        with replacing(files[0]) as node_file, replacing(files[1]) as edge_file:
            writers.write_nodes_csv(nodes, node_file)
            writers.write_edges_csv(edges, edge_file)
    elif chosen in DIAGRAMS:
        _write_diagram(Diagram.of_facts(nodes, edges), path, chosen)
    elif chosen == "graphml":
        with _output(path) as out:
            writers.write_graphml(nodes, edges, out)
    else:
        sources, records = dump(contents)
        if tenant.state is not tenant.facts:
            records += tenant.state.dump().records
        with _output(path) as out:
            write_backup(sources, records, out)
    sizes = {"nodes": sum(map(len, nodes.values())), "edges": sum(map(len, edges.values()))}
    return ExportReport(format=chosen, files=list(map(str, files)), records=len(records), **sizes)


def draw(results: list[Result], path: Path | None, format_: str | None) -> ExportReport:
    if (chosen := format_for(path, format_, "mermaid")) not in DIAGRAMS:
        raise HoplineError(f"A result can be written as {' or '.join(DIAGRAMS)}, not as {chosen}.")
    diagram = Diagram.of_results(results)
    _write_diagram(diagram, path, chosen)
    return ExportReport(
        format=chosen, files=[str(path)] * bool(path), nodes=len(diagram.names), edges=len(diagram.hops)
    )


def _write_diagram(diagram: Diagram, path: Path | None, format_: str) -> None:
    with _output(path) as out:
        out.write(diagram.mermaid() if format_ == "mermaid" else diagram.dot())


def _files(path: Path | None, format_: str) -> list[Path]:
    if format_ != "csv":
        return [path] if path else []
    if path is None or path.suffix.lower() in (".csv", ".gz") or path.is_file():
        raise HoplineError(
            "CSV is two files, nodes.csv and edges.csv. Give a folder for them, and --format csv."
        )
    return [path / "nodes.csv", path / "edges.csv"]


def _keep_off_sources(tenant: Tenant, files: list[Path], base: Path) -> None:
    loaded = {
        base / name
        for one in tenant.facts.records(SOURCE_KIND)
        for name in one.body["details"].get("files", ())
    }
    for file in files:
        if file.exists() and (file.resolve() in loaded or file.name == "hopline-store.json"):
            raise FileError(file, "The graph depends on this file, so it won't be overwritten.")


@contextmanager
def _output(path: Path | None) -> Iterator[TextIO]:
    if path is not None:
        with replacing(path) as out:
            yield out
    else:
        yield sys.stdout
