"""The CSV of LDBC's Social Network Benchmark, where labels and types are in the file names."""

from __future__ import annotations

import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import DEFAULT_TYPE, Source
from hopline.core.columns import TIMESTAMP
from hopline.files.table import folded
from hopline.sources.file import File
from hopline.sources.tables.headings import LDBC_FILE, ldbc_ends
from hopline.sources.tables.rows import Columns, Rows, edge_batches, named, node_batches, with_rows

_SPELLINGS = {"tagclass": "TagClass"}
_TIMES = ("creationdate", "deletiondate", "joindate", "birthday")


def read_together(files: list[File]) -> Iterator[Source]:
    for file in with_rows(files):
        ends = ldbc_ends(file.header)
        yield _edges(file, *ends) if len(ends) == 2 else _nodes(file)


def _label(word: str) -> str:
    return _SPELLINGS.get(word.lower(), word.capitalize() if word.isupper() or word.islower() else word)


def _nodes(file: File) -> Source:
    key = file.header.find(["id"]) or 0
    rows = Rows(file, [key])
    properties = named(_with_times(file, rows.properties({key})), file)
    label = _label(file.stem.partition("_")[0])
    return file.source(batches=node_batches(file, label, rows.table.text(key), properties))


def _edges(file: File, source: tuple[int, str], target: tuple[int, str]) -> Source:
    rows = Rows(file, [source[0], target[0]], headings_as_written=True)
    match = LDBC_FILE.fullmatch(file.stem) or re.fullmatch(r"([A-Za-z]+)_([A-Za-z]+)_[A-Za-z]+", file.stem)
    type_ = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", match[2]).upper() if match and match[2] else DEFAULT_TYPE
    file.assume(f"the type is {type_}")
    batches = edge_batches(
        file,
        (_label(source[1]), rows.table.text(source[0])),
        type_,
        (_label(target[1]), rows.table.text(target[0])),
        _with_times(file, rows.properties({source[0], target[0]})),
    )
    return file.source(batches=batches)


def _with_times(file: File, properties: Columns) -> Columns:
    for name, column in properties.items():
        if folded(name) in _TIMES and column.type == pa.int64() and pc.max(pc.abs(column)).as_py() < 10**13:
            file.assume("dates given as numbers are milliseconds since 1970")
            properties[name] = column.cast(pa.timestamp("ms", "UTC")).cast(TIMESTAMP)
    return properties
