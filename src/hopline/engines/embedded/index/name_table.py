"""The keys, names and aliases of a run of node rows, with checksums to find them by."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.arrays import Mask, Numbers, numbers
from hopline.core.batches import KEY, NAME
from hopline.core.columns import values_of
from hopline.core.names import ALIASES, aliases_in, fold
from hopline.core.values import encodable
from hopline.engines.embedded.index.adjacency import Integers
from hopline.engines.embedded.index.bisection import as_mask

_ROWS_AT_ONCE = 200_000
# Calling an Arrow kernel costs as much as reading this many values one by one.
_FEW_TEXTS = 12


class NameTable(NamedTuple):
    """Its rows are in the order of their ids, and are counted from 0."""

    key: pa.Array
    name: pa.Array
    folded_name: pa.Array
    folded_key: pa.Array
    """Null where it is the same as the folded name."""
    hash: Integers
    """Sorted checksums of the folded names and keys."""
    hash_row: Integers
    alias: pa.Array
    """Folded, in the order of their checksums."""
    alias_hash: Integers
    alias_row: Integers
    by_name: Integers
    """The rows sorted by name, and then by id."""
    name_rank: Integers
    """Each row's place in that order."""

    @staticmethod
    def of(tables: Mapping[str, pa.Table]) -> NameTable:
        """For the rows of these tables, one after another."""
        keys, names = (_joined([table[name] for table in tables.values()]) for name in (KEY, NAME))
        folded_names = _folded(names)
        folded_keys = folded_names if keys.equals(names) else _folded(keys)
        differs = pc.not_equal(folded_keys, folded_names)
        hashes = np.concatenate([_hashed(folded_names), _hashed(folded_keys.filter(differs))])
        rows = np.concatenate([np.arange(len(names)), np.flatnonzero(as_mask(differs))]).astype(np.int32)
        order = hashes.argsort()

        aliases, alias_rows = _aliases(tables.values())
        alias_hashes = _hashed(aliases)
        alias_order = alias_hashes.argsort()

        by_name = pc.sort_indices(names).to_numpy().astype(np.int32)
        name_rank = np.empty(len(names), np.int32)
        name_rank[by_name] = np.arange(len(names), dtype=np.int32)
        return NameTable(
            key=keys,
            name=names,
            folded_name=folded_names,
            folded_key=pc.if_else(differs, folded_keys, None),
            hash=hashes[order],
            hash_row=rows[order],
            alias=aliases.take(alias_order),
            alias_hash=alias_hashes[alias_order],
            alias_row=alias_rows[alias_order],
            by_name=by_name,
            name_rank=name_rank,
        )

    def find(self, folded: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Each text's position in `folded`, with each row whose folded key or name it is."""
        alike = list(_same_checksum(self.hash, folded))
        rows = self.hash_row[[entry for _, entry in alike]]
        names = texts_at(self.folded_name, rows)
        for (at, _), row, name in zip(alike, rows.tolist(), names, strict=True):
            if folded[at] == name or folded[at] == self.folded_key[row].as_py():
                yield at, row

    def find_aliases(self, folded: Sequence[str]) -> Iterator[tuple[int, int]]:
        for at, entry in _same_checksum(self.alias_hash, folded):
            if folded[at] == self.alias[entry].as_py():
                yield at, int(self.alias_row[entry])

    def containing(self, folded: str) -> Mask:
        in_name = pc.match_substring(self.folded_name, folded)
        return as_mask(pc.or_kleene(in_name, pc.match_substring(self.folded_key, folded)).fill_null(False))


def texts_at(column: pa.Array, rows: Integers) -> list[str]:
    if len(rows) < _FEW_TEXTS:
        return [column[row].as_py() for row in rows.tolist()]
    taken: list[str] = column.take(rows).to_pylist()
    return taken


def _same_checksum(ordered: Integers, texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Each text's position, with each entry that has its checksum. Different texts can share one."""
    if not len(ordered):
        return
    hashes = _hashes(text.encode(errors="replace") for text in texts)
    starts, ends = (ordered.searchsorted(hashes, side).tolist() for side in ("left", "right"))
    for at, (start, end) in enumerate(zip(starts, ends, strict=True)):
        for entry in range(start, end):
            yield at, entry


def _aliases(tables: Iterable[pa.Table]) -> tuple[pa.Array, Numbers]:
    """Every folded alias, and the row that has it."""
    found, first = [], 0
    for table in tables:
        if ALIASES in table.column_names:
            rows = np.flatnonzero(as_mask(table[ALIASES].is_valid()))
            for row, value in zip(rows.tolist(), values_of(table[ALIASES].take(rows)), strict=True):
                found += [(encodable(alias), first + row) for alias in map(fold, aliases_in(value)) if alias]
        first += len(table)
    return pa.array([alias for alias, _ in found], pa.string()), numbers([row for _, row in found])


def _joined(columns: Sequence[pa.ChunkedArray]) -> pa.Array:
    chunks = [chunk for column in columns for chunk in column.chunks]
    return pa.chunked_array(chunks, pa.string()).combine_chunks()


def _folded(column: pa.Array) -> pa.Array:
    """`fold` for a column. Arrow does the usual names, and Python those that need Unicode's rules."""
    folded = pc.ascii_lower(column)
    for separator in "-_":
        folded = pc.replace_substring(folded, separator, " ")
    unusual = pc.match_substring_regex(folded, r"[^ -~]|  |^ | $")
    rest = pa.array([fold(text) for text in column.filter(unusual).to_pylist()], pa.string())
    return pc.replace_with_mask(folded, unusual, rest) if len(rest) else folded


def _hashed(column: pa.Array) -> Integers:
    slices = (
        column.slice(at, _ROWS_AT_ONCE).cast(pa.binary()) for at in range(0, len(column), _ROWS_AT_ONCE)
    )
    return _hashes(text for part in slices for text in part.to_numpy(zero_copy_only=False))


def _hashes(encoded: Iterable[bytes]) -> Integers:
    return np.fromiter(map(crc32, encoded), np.uint32)
