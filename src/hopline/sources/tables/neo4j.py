"""The CSV of `neo4j-admin database import`: id spaces, several labels, typed columns and header files."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import DEFAULT_LABEL, DEFAULT_TYPE, KEY, NodeBatch, Source
from hopline.core.errors import FileError
from hopline.sources.file import File
from hopline.sources.format import Format
from hopline.sources.tables.batching import Kind, edge_batches, named, node_batches, or_default
from hopline.sources.tables.declared import declared_properties, labels_of, split_labels
from hopline.sources.tables.table_rows import Column, Rows, with_rows
from hopline.sources.vocabulary import LABELS

_ROLE = re.compile(r"(.*):(ID|START_ID|END_ID|LABEL|TYPE)(?:\((.*?)\))?(?:\{(.*)\})?", re.IGNORECASE)
_NEO4J_ROLE = re.compile(r":(ID|START_ID|END_ID)\b", re.IGNORECASE)
_HEADER_FILE = re.compile(r"(.+?)[-_.]?headers?|headers?[-_.](.+)", re.IGNORECASE)


class _Role(NamedTuple):
    position: int
    name: str
    space: str
    options: str


def data_files(header: File) -> list[File]:
    """For `movies_header.csv`: `movies.csv`, `movies-part1.csv` and the like, beside it."""
    match = _HEADER_FILE.fullmatch(header.stem)
    if not match or header.layout is None or header.layout.sample:
        return []
    pattern = re.compile(
        re.escape(match[1] or match[2]) + r"([-_.]?(part|data|content)?[-_]?\d*)\.[ct]sv(\.gz)?",
        re.IGNORECASE,
    )
    names = sorted(path.name for path in header.path.parent.iterdir() if pattern.fullmatch(path.name))
    layout = replace(header.layout, above=0, data_starts=0, sample=([],))
    return [
        replace(file, format=header.format, syntax=header.syntax, layout=layout, header=header.header)
        for file in map(header.beside, names)
        if file
    ]


def read_together(files: list[File]) -> Iterator[Source]:
    """Nodes go first: an edge gives only ids, and their labels are in the node files."""
    tables = list(with_rows(part for file in files for part in data_files(file) or [file]))
    for file in files:
        match = _HEADER_FILE.fullmatch(file.stem)
        if match and file not in tables and not data_files(file):
            file.warn(f"no rows were found for this header; put them in {match[1] or match[2]}.csv")
    spaces = _Spaces(files[0].load.stored.of([files[0].format]))
    yield from (_nodes(file, spaces) for file in tables if not _roles(file, "START_ID"))
    yield from (_edges(file, spaces) for file in tables if _roles(file, "START_ID"))


def _roles(file: File, role: str) -> list[_Role]:
    matches = ((position, _ROLE.fullmatch(heading)) for position, heading in enumerate(file.header))
    return [
        _Role(position, match[1], match[3] or "", match[4] or "")
        for position, match in matches
        if match and match[2].upper() == role
    ]


def _ids(rows: Rows, roles: list[_Role]) -> Column:
    """Several id columns make one id together."""
    parts = [rows.table.text(role.position) for role in roles]
    return parts[0] if len(parts) == 1 else pc.binary_join_element_wise(*parts, "/")


class _Spaces:
    """The nodes of each id space. Where two share a label and an id, the later one's keys get a prefix."""

    def __init__(self, stored: list[Source]) -> None:
        self._nodes: dict[str, list[NodeBatch]] = defaultdict(list)
        self.prefixed = {source.details["id_space"] for source in stored if source.details.get("prefixed")}
        for source in stored:
            if "id_space" in source.details:
                self._nodes[source.details["id_space"]] += (
                    one for one in source.batches if isinstance(one, NodeBatch)
                )

    def keys(self, space: str, ids: Column) -> Column:
        return pc.binary_join_element_wise(space, ids, "/") if space in self.prefixed else ids

    def labels(self, space: str, keys: Column) -> Kind:
        return labels_of(keys, self._nodes[space])

    def add(self, file: File, space: str, batches: list[NodeBatch]) -> list[NodeBatch]:
        others = [batch for name, found in self._nodes.items() if name != space for batch in found]
        if not self._nodes[space] and any(_overlap(one, other) for one in batches for other in others):
            file.assume(f"another id space has the same label and ids, so these keys start with {space}/")
            self.prefixed.add(space)
        batches = [
            replace(one, table=one.table.set_column(0, KEY, self.keys(space, one.table[KEY])))
            for one in batches
        ]
        self._nodes[space] += batches
        return batches


def _overlap(one: NodeBatch, other: NodeBatch) -> bool:
    return (
        one.label == other.label
        and pc.any(pc.is_in(one.table[KEY], other.table[KEY].combine_chunks())).as_py()
    )


def _nodes(file: File, spaces: _Spaces) -> Source:
    ids, labels = _roles(file, "ID"), _roles(file, "LABEL")
    if not ids:
        raise FileError(file.path, "Its header needs :ID, or both :START_ID and :END_ID.", 1)
    rows = Rows(file, [role.position for role in ids], headings_as_written=True)
    properties = declared_properties(rows, {role.position for role in (*ids, *labels)})
    properties |= {
        rows.property_name(role.name, role.position): rows.table.text(role.position)
        for role in ids
        if role.name.lower() not in ("", "id")
    }
    first = None
    if labels:
        cells = [rows.table.text(role.position).fill_null("") for role in labels]
        joined = pc.replace_substring_regex(pc.binary_join_element_wise(*cells, ";"), r"\s*[;|][;|\s]*", ";")
        first, several = split_labels(joined, ";")
        first = pc.if_else(pc.equal(first, ""), pa.scalar(None, pa.string()), first)
        properties |= {} if several is None else {LABELS: several}
    space = ids[0].space
    option = re.search(r"label\s*:\s*['\"]?([^,'\"]+)", ids[0].options)
    default = (
        option[1].strip()
        if option
        else re.sub(r"[-_]ID$", "", space) or _kind_in(file, "nodes?[-_.](?!part|data)")
    )
    label = or_default(file, first, default or DEFAULT_LABEL, "label")
    batches = list(node_batches(file, label, _ids(rows, ids), named(properties, file)))
    batches = spaces.add(file, space, batches)
    return file.source(batches=batches, id_space=space, prefixed=space in spaces.prefixed)


def _kind_in(file: File, prefix: str) -> str | None:
    """The label or type in a name such as `nodes_Person_0`, whose start matches the prefix."""
    match = re.fullmatch(rf"(?:{prefix})([a-z].*?)[-_.]?(part)?[-_\d]*", file.stem, re.IGNORECASE)
    return match and match[1]


def _edges(file: File, spaces: _Spaces) -> Source:
    starts, ends, types = (_roles(file, role) for role in ("START_ID", "END_ID", "TYPE"))
    if not ends:
        raise FileError(file.path, "Its header has :START_ID and no :END_ID.", 1)
    rows = Rows(file, [role.position for role in (*starts, *ends)], headings_as_written=True)

    def end(roles: list[_Role]) -> tuple[Kind, Column]:
        keys = spaces.keys(roles[0].space, _ids(rows, roles))
        return spaces.labels(roles[0].space, keys), keys

    # With no column for it, the type is given on neo4j-admin's command line, and usually names the file.
    in_name = None if types else _kind_in(file, "(?:(?:relationships?|rels?|edges?)[-_.])?")
    default = (in_name or DEFAULT_TYPE).upper()
    type_ = or_default(file, rows.text(types[0].position if types else None), default, "type")
    properties = declared_properties(rows, {role.position for role in (*starts, *ends, *types)})
    return file.source(batches=edge_batches(file, end(starts), type_, end(ends), properties))


def _is_neo4j(file: File) -> bool:
    return any(map(_NEO4J_ROLE.search, file.header))


FORMATS = (Format("neo4j-csv", read_together=read_together, is_table=_is_neo4j, priority=5),)
