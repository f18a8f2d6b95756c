"""An index, or a delta, as one file: aligned sections, then a JSON table of contents."""

from __future__ import annotations

import json
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from hopline.core.schema import Triple
from hopline.engines.embedded.index.adjacency import Adjacency
from hopline.engines.embedded.index.blocks import Blocks
from hopline.engines.embedded.index.delta import Delta
from hopline.engines.embedded.index.index import Index
from hopline.engines.embedded.index.name_table import NameTable
from hopline.engines.embedded.index.node_names import NodeNames
from hopline.facts.patches import Patch

_ALIGNMENT = 64
_LENGTH_BYTES = 8


def write_index(index: Index, file: BinaryIO) -> None:
    """The index must be as it was built, with no delta."""
    [outgoing], [incoming] = index.outgoing, index.incoming
    contents = {
        "version": index.version,
        "sources": list(index.sources.items()),
        "nodes": _write_blocks(file, index.nodes),
        "edges": _write_blocks(file, index.edges),
        "outgoing": [_write(file, array) for array in outgoing],
        "incoming": [_write(file, array) for array in incoming],
        "names": [_write(file, array) for array in index.names.built],
    }
    _write_contents(file, contents)


def open_index(path: Path) -> Index:
    """Maps the file into memory. A table is read when it is first needed."""
    # The mapping outlives the file's descriptor, so hundreds of tenants hold no descriptors.
    with pa.memory_map(str(path)) as file:
        data = file.read_buffer()
    contents = _read_contents(data)

    def blocks(saved: list[Any], kinds: list[Any]) -> Blocks[Any]:
        return Blocks(kinds, [size for _, size, _ in saved], lambda block: _read(data, saved[block][2]))

    def arrays(name: str) -> list[Any]:
        return [_read(data, section) for section in contents[name]]

    nodes = blocks(contents["nodes"], [label for label, *_ in contents["nodes"]])
    return Index(
        version=contents["version"],
        nodes=nodes,
        edges=blocks(contents["edges"], [Triple(*triple) for triple, *_ in contents["edges"]]),
        outgoing=(Adjacency(*arrays("outgoing")),),
        incoming=(Adjacency(*arrays("incoming")),),
        names=NodeNames(nodes, NameTable(*arrays("names"))),
        sources=dict(contents["sources"]),
    )


def delta_bytes(delta: Delta, notes: Mapping[str, Any]) -> bytes:
    """`notes` is any JSON to keep with it."""
    file = BytesIO()
    patches = [
        (subject, [None if table is None else _write(file, table) for table in patch])
        for subject, patch in delta.patches.items()
    ]
    sources = list(delta.sources.items())
    _write_contents(file, {"patches": patches, "sources": sources, "spent": delta.spent, "notes": notes})
    return file.getvalue()


def read_delta(saved: bytes) -> tuple[Delta, dict[str, Any]]:
    data = pa.py_buffer(saved)
    contents = _read_contents(data)
    patches = {
        subject if isinstance(subject, str) else Triple(*subject): Patch(
            *(section and _read(data, section) for section in sections)
        )
        for subject, sections in contents["patches"]
    }
    return Delta(patches, dict(contents["sources"]), contents["spent"]), contents["notes"]


def _write_contents(file: BinaryIO, contents: Mapping[str, Any]) -> None:
    length = file.write(json.dumps(contents).encode())
    file.write(length.to_bytes(_LENGTH_BYTES, "little"))


def _read_contents(data: pa.Buffer) -> Any:
    end = len(data) - _LENGTH_BYTES
    return json.loads(data[end - int.from_bytes(data[end:].to_pybytes(), "little") : end].to_pybytes())


def _write_blocks(file: BinaryIO, blocks: Blocks[Any]) -> list[Any]:
    return [(kind, blocks.sizes[at], _write(file, blocks.table(at))) for at, kind in enumerate(blocks.kinds)]


def _write(file: BinaryIO, data: Any) -> tuple[str, int, int]:
    file.write(bytes(-file.tell() % _ALIGNMENT))
    start = file.tell()
    if isinstance(data, np.ndarray):
        file.write(np.ascontiguousarray(data).data)
        return data.dtype.str, start, file.tell()
    is_table = isinstance(data, pa.Table)
    rows = data.combine_chunks() if is_table else pa.record_batch({"values": data})
    with pa.ipc.new_stream(file, rows.schema) as stream:
        stream.write(rows)
    return "table" if is_table else "column", start, file.tell()


def _read(data: pa.Buffer, section: list[Any]) -> Any:
    form, start, stop = section
    if form not in ("table", "column"):
        return np.frombuffer(data[start:stop], form)
    table = pa.ipc.open_stream(data[start:stop]).read_all()
    return table if form == "table" else table.column(0).chunk(0)
