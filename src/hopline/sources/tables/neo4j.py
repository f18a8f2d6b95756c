"""The CSV of `neo4j-admin database import`: id spaces, several labels, typed columns and header files."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import DEFAULT_LABEL, DEFAULT_TYPE, Source
from hopline.core.phrases import counted
from hopline.files.table import first_true
from hopline.sources.file import File
from hopline.sources.format import Format
from hopline.sources.tables.declared import declared_properties, split_labels
from hopline.sources.tables.neo4j_ids import IdSpaces, ids_in
from hopline.sources.tables.table_batches import Kind, edge_batches, named, node_batches, or_default
from hopline.sources.tables.table_rows import Column, Rows, with_rows
from hopline.sources.vocabulary import LABELS

_ROLE = re.compile(
    r"(.*):\+?(ID|START_ID|END_ID|-?LABEL|TYPE|(?<=^:)ACTION|-PROPERTY)(?:\((.*?)\))?(?:\{(.*)\})?",
    re.IGNORECASE,
)
_ACTIONS = ("C", "CREATE", "U", "UPDATE", "D", "DELETE")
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
    spaces = IdSpaces(files[0].load.stored.of([files[0].format]))
    nodes = [_open(file) for file in tables if not _roles(file, "START_ID")]
    edges = [_open(file) for file in tables if _roles(file, "START_ID")]
    gone: dict[str, list[str]] = defaultdict(list)
    for rows in nodes:
        gone[_roles(rows.file, "ID")[0].space] += _deleted(rows, partial(_node_ids, rows))
    for rows in nodes:
        _leave_out(rows, gone[_roles(rows.file, "ID")[0].space], partial(_node_ids, rows))
        yield _nodes(rows, spaces)
    cut = [one for rows in edges for one in _deleted(rows, partial(_edge_ids, rows, spaces))]
    for rows in edges:
        _leave_out(rows, cut, partial(_edge_ids, rows, spaces))
        # Deleting a node deletes its relationships.
        for role in ("START_ID", "END_ID"):
            space = _roles(rows.file, role)[0].space
            keys = spaces.keys(space, pa.array(gone[space], pa.string())).to_pylist()
            _leave_out(rows, keys, partial(_end_keys, rows, role, spaces))
        yield _edges(rows, spaces)


def _roles(file: File, role: str) -> list[_Role]:
    matches = ((position, _ROLE.fullmatch(heading)) for position, heading in enumerate(file.header))
    found = [
        _Role(position, match[1], match[3] or "", match[4] or "")
        for position, match in matches
        if match and match[2].upper() == role
    ]
    # Options may stand in round brackets too, where an id space would.
    return [one._replace(space="", options=one.space) if ":" in one.space else one for one in found]


def _positions(roles: list[_Role]) -> list[int]:
    return [role.position for role in roles]


def _open(file: File) -> Rows:
    ids, starts, ends = (_roles(file, role) for role in ("ID", "START_ID", "END_ID"))
    if starts and not ends:
        raise file.error("Its header has :START_ID and no :END_ID.", file.header_line)
    if not starts and not ids:
        raise file.error("Its header needs :ID, or both :START_ID and :END_ID.", file.header_line)
    for role in (*_roles(file, "-LABEL"), *_roles(file, "-PROPERTY")):
        file.warn(f"the column {file.header[role.position]} was not read, so it removes nothing")
    return Rows(file, _positions([*starts, *ends] if starts else ids), headings_as_written=True)


def _own_columns(file: File) -> set[int]:
    return {position for position, heading in enumerate(file.header) if _ROLE.fullmatch(heading)}


def _deleted(rows: Rows, ids: Callable[[], Column]) -> list[str]:
    """The ids of the rows whose `:ACTION` is to delete."""
    if not (actions := _roles(rows.file, "ACTION")):
        return []
    cells = pc.utf8_upper(rows.table.text(actions[0].position)).fill_null("C")
    if (row := first_true(pc.invert(pc.is_in(cells, pa.array(_ACTIONS))))) is not None:
        raise rows.table.error(
            row, f"{cells[row].as_py()[:40]!r} is no :ACTION. Use CREATE, UPDATE or DELETE."
        )
    if _roles(rows.file, "START_ID") and first_true(pc.starts_with(cells, "U")) is not None:
        rows.file.warn("a relationship to UPDATE is loaded as one more, beside any that it updates")
    deleted: list[str] = ids().filter(pc.starts_with(cells, "D")).to_pylist()
    if deleted:
        rows.file.assume(
            f"DELETE, in {counted(len(deleted), 'row')}, applies to this load and to no earlier one"
        )
    return deleted


def _leave_out(rows: Rows, deleted: list[str], ids: Callable[[], Column]) -> None:
    if deleted:
        rows.keep(pc.invert(pc.is_in(ids(), pa.array(deleted))))


def _node_ids(rows: Rows) -> Column:
    return ids_in(rows, _positions(_roles(rows.file, "ID")))


def _end_keys(rows: Rows, role: str, spaces: IdSpaces) -> Column:
    roles = _roles(rows.file, role)
    return spaces.referred_to(rows, roles[0].space, _positions(roles))


def _edge_ids(rows: Rows, spaces: IdSpaces) -> Column:
    """A relationship is known by its ends and its type."""
    ends = [_end_keys(rows, role, spaces) for role in ("START_ID", "END_ID")]
    types = [rows.table.text(role.position).fill_null("") for role in _roles(rows.file, "TYPE")]
    return pc.binary_join_element_wise(*ends, *types, "\0")


def _nodes(rows: Rows, spaces: IdSpaces) -> Source:
    file = rows.file
    ids, labels = _roles(file, "ID"), _roles(file, "LABEL")
    properties = declared_properties(rows, _own_columns(file))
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
    batches = list(node_batches(file, label, _node_ids(rows), named(properties, file)))
    batches = spaces.add(file, space, batches)
    if len(ids) > 1:
        spaces.composite.add(space)
    return file.source(
        batches=batches, id_space=space, prefixed=space in spaces.prefixed, composite=len(ids) > 1
    )


def _kind_in(file: File, prefix: str) -> str | None:
    """The label or type in a name such as `nodes_Person_0`, whose start matches the prefix."""
    match = re.fullmatch(rf"(?:{prefix})([a-z].*?)[-_.]?(part)?[-_\d]*", file.stem, re.IGNORECASE)
    return match and match[1]


def _edges(rows: Rows, spaces: IdSpaces) -> Source:
    file, types = rows.file, _roles(rows.file, "TYPE")

    def end(role: str) -> tuple[Kind, Column]:
        keys = _end_keys(rows, role, spaces)
        return spaces.labels(_roles(file, role)[0].space, keys), keys

    # With no column for it, the type is given on neo4j-admin's command line, and usually names the file.
    in_name = None if types else _kind_in(file, "(?:(?:relationships?|rels?|edges?)[-_.])?")
    default = (in_name or DEFAULT_TYPE).upper()
    type_ = or_default(file, rows.text(types[0].position if types else None), default, "type")
    properties = declared_properties(rows, _own_columns(file)) | rows.origins
    return file.source(batches=edge_batches(file, end("START_ID"), type_, end("END_ID"), properties))


def _is_neo4j(file: File) -> bool:
    return any(map(_NEO4J_ROLE.search, file.header))


FORMATS = (Format("neo4j-csv", read_together=read_together, is_table=_is_neo4j, priority=5),)
