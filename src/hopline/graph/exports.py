"""Writes a graph out, or a result as a diagram."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from pathlib import Path
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from hopline.core.batches import CLAIMS, FROM, KEY, NAME, SOURCE, TO, Batch, EdgeBatch, NodeBatch, Source
from hopline.core.errors import FileError, HoplineError, NothingLoaded, did_you_mean
from hopline.core.records import SOURCE_KIND, Record
from hopline.core.results import Result
from hopline.engines.tenant import Tenant
from hopline.facts.fact_tables import Facts, property_names
from hopline.files.durable import replacing
from hopline.graph.loads.provenance import make_portable
from hopline.sources.export import facts as writers
from hopline.sources.export.backup_writer import write_backup
from hopline.sources.export.diagram import Diagram
from hopline.sources.paths_to_files import STORE_MARKER

FORMATS = ("jsonl", "csv", "graphml", "mermaid", "dot")
DIAGRAMS = ("mermaid", "dot")
UNCLAIMED_SOURCE = "original graph"

_ENDINGS = {"json": "jsonl", "ndjson": "jsonl", "xml": "graphml", "mmd": "mermaid", "gv": "dot"}


class ExportReport(BaseModel):
    """What `export` wrote.

    Example:
        >>> report = graph.export("facts", format="csv")
        >>> report.nodes, report.edges, len(report.files)
        (24, 46, 2)
    """

    format: str
    """The format."""
    files: list[str]
    """The files."""
    nodes: int
    """How many nodes."""
    edges: int
    """How many edges."""
    records: int = 0
    """How many memories, proposals and tasks."""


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
        sources, records = contents.dump()
        if tenant.state is not tenant.facts:
            with suppress(NothingLoaded):
                records += tenant.state.dump().records
        for source in sources:
            make_portable(source)
        with _output(path) as out:
            write_backup([*_unclaimed(contents.facts), *sources], records, out)
    sizes = {"nodes": sum(map(len, nodes.values())), "edges": sum(map(len, edges.values()))}
    return ExportReport(format=chosen, files=list(map(str, files)), records=len(records), **sizes)


def _unclaimed(facts: Facts) -> list[Source]:
    """What another program wrote has no source, so it is given one."""

    def without_source(table: pa.Table) -> pa.Table:
        for name in {SOURCE, CLAIMS}.intersection(table.column_names):
            table = table.filter(table[name].is_null()).drop_columns(name)
        return table

    batches: list[Batch] = [
        EdgeBatch(*triple, without_source(table)) for triple, table in facts.edges.items()
    ]
    for label, table in facts.nodes.items():
        rows = without_source(table)
        # A node that only edges mention comes back with them.
        says_more = [pc.not_equal(rows[NAME], rows[KEY])]
        says_more += [rows[name].is_valid() for name in property_names(rows) if name != NAME]
        batches.append(
            NodeBatch(label, rows.filter(reduce(pc.or_, says_more, _is_alone(facts, label, rows))))
        )
    batches = [batch for batch in batches if len(batch.table)]
    return [Source(UNCLAIMED_SOURCE, "hopline", batches)] if batches else []


def _is_alone(facts: Facts, label: str, nodes: pa.Table) -> pa.ChunkedArray:
    ends = [
        chunk
        for triple, table in (facts.edges.items() if len(nodes) else ())
        for column, end_label in ((FROM, triple.source), (TO, triple.target))
        if end_label == label
        for chunk in table[column].chunks
    ]
    return pc.invert(pc.is_in(nodes[KEY], pa.chunked_array(ends, pa.string())))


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
    names = [
        name for one in tenant.facts.records(SOURCE_KIND) for name in one.body["details"].get("files", ())
    ]
    # Files that were read on the spot are named from the working folder.
    loaded = {folder / name for name in names for folder in (base, Path.cwd())}
    for file in files:
        if file.exists() and (file.resolve() in loaded or file.name == STORE_MARKER):
            raise FileError(file, "The graph depends on this file, so it won't be overwritten.")


@contextmanager
def _output(path: Path | None) -> Iterator[TextIO]:
    if path is not None:
        with replacing(path) as out:
            yield out
    else:
        yield sys.stdout
