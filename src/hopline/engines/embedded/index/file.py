"""A built index as one file that is mapped into memory: aligned sections, then a JSON table of contents."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, BinaryIO
from zlib import crc32

import numpy as np
import pyarrow as pa

from hopline.core.schema import Triple
from hopline.engines.embedded.index.adjacency import Adjacency
from hopline.engines.embedded.index.blocks import Blocks
from hopline.engines.embedded.index.index import Index
from hopline.engines.embedded.index.names import Names

_ALIGNMENT = 64
_LENGTH_BYTES = 8


def save_index(index: Index, path: Path) -> None:
    with path.open("wb") as file:
        contents = {
            "version": index.version,
            "sources": list(index.sources.items()),
            "pack": index.pack,
            "nodes": _write_blocks(file, index.nodes),
            "edges": _write_blocks(file, index.edges),
            "outgoing": [_write(file, array) for array in index.outgoing],
            "incoming": [_write(file, array) for array in index.incoming],
            "names": [_write(file, array) for array in index.names],
            "name_rank": _write(file, index.name_rank),
        }
        length = file.write(json.dumps(contents).encode())
        file.write(length.to_bytes(_LENGTH_BYTES, "little"))
        file.flush()
        os.fsync(file.fileno())


def open_index(path: Path) -> Index:
    data = _mapped(path)
    end = len(data) - _LENGTH_BYTES
    contents = json.loads(data[end - int.from_bytes(data[end:].to_pybytes(), "little") : end].to_pybytes())

    def read(section: list[Any]) -> Any:
        form, start, stop = section
        if form not in ("table", "column"):
            return np.frombuffer(data[start:stop], form)
        table = pa.ipc.open_stream(data[start:stop]).read_all()
        return table if form == "table" else table.column(0).chunk(0)

    def blocks(saved: list[Any], kinds: list[Any]) -> Blocks[Any]:
        return Blocks(kinds, [size for _, size, _ in saved], lambda block: read(saved[block][2]))

    return Index(
        version=contents["version"],
        nodes=blocks(contents["nodes"], [label for label, *_ in contents["nodes"]]),
        edges=blocks(contents["edges"], [Triple(*triple) for triple, *_ in contents["edges"]]),
        outgoing=Adjacency(*map(read, contents["outgoing"])),
        incoming=Adjacency(*map(read, contents["incoming"])),
        names=Names(*map(read, contents["names"])),
        name_rank=read(contents["name_rank"]),
        sources=dict(contents["sources"]),
        pack=contents["pack"],
    )


def checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            total = crc32(piece, total)
    return total


def _mapped(path: Path) -> pa.Buffer:
    # The mapping outlives the file's descriptor, so hundreds of tenants hold no descriptors.
    with pa.memory_map(str(path)) as file:
        return file.read_buffer()


def _write_blocks(file: BinaryIO, blocks: Blocks[Any]) -> list[Any]:
    return [(kind, blocks.sizes[at], _write(file, blocks.table(at))) for at, kind in enumerate(blocks.kinds)]


def _write(file: BinaryIO, data: Any) -> tuple[str, int, int]:
    file.write(bytes(-file.tell() % _ALIGNMENT))
    start = file.tell()
    if isinstance(data, np.ndarray):
        file.write(np.ascontiguousarray(data).data)
        return data.dtype.str, start, file.tell()
    is_table = isinstance(data, pa.Table)
    rows = data if is_table else pa.record_batch({"values": data})
    with pa.ipc.new_stream(file, rows.schema) as stream:
        stream.write(rows)
    return "table" if is_table else "column", start, file.tell()
