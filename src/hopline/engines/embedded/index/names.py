"""Finds nodes by key or name without reading them all."""

from __future__ import annotations

import string
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.arrays import Mask, Numbers
from hopline.core.names import fold
from hopline.engines.embedded.index.adjacency import Stored

_ROWS_AT_ONCE = 200_000


class Names(NamedTuple):
    key: pa.Array
    name: pa.Array
    folded_name: pa.Array
    folded_key: pa.Array
    """Null where it is the same as the folded name."""
    hash: Stored
    """Sorted checksums of the folded names and keys."""
    hash_node: Stored

    @staticmethod
    def of(keys: pa.Array, names: pa.Array) -> Names:
        folded_names = _folded(names)
        folded_keys = folded_names if keys.equals(names) else _folded(keys)
        differs = pc.not_equal(folded_keys, folded_names)
        hashes = np.concatenate([_hashed(folded_names), _hashed(folded_keys.filter(differs))])
        nodes = np.concatenate([np.arange(len(names)), np.flatnonzero(_mask(differs))]).astype(np.int32)
        order = hashes.argsort()
        return Names(
            keys, names, folded_names, pc.if_else(differs, folded_keys, None), hashes[order], nodes[order]
        )

    def extended(self, more: Names) -> Names:
        places = self.hash.searchsorted(more.hash)
        columns = (pa.concat_arrays(pair) for pair in zip(self[:4], more[:4], strict=True))
        hashes = np.insert(self.hash, places, more.hash)
        return Names._make(
            (*columns, hashes, np.insert(self.hash_node, places, more.hash_node + len(self.key)))
        )

    def find(self, folded: Sequence[str]) -> list[list[int]]:
        """For each folded text, the nodes whose folded key or name it is."""
        hashes = _hashes(text.encode(errors="replace") for text in folded)
        starts, ends = (self.hash.searchsorted(hashes, side).tolist() for side in ("left", "right"))
        return [
            self._called(text, self.hash_node[start:end].tolist()) if start < end else []
            for text, start, end in zip(folded, starts, ends, strict=True)
        ]

    def _called(self, folded: str, nodes: list[int]) -> list[int]:
        """Different texts can share a checksum."""
        return [
            n for n in nodes if folded == self.folded_name[n].as_py() or folded == self.folded_key[n].as_py()
        ]

    def containing(self, folded: str) -> Mask:
        in_name = pc.match_substring(self.folded_name, folded)
        return _mask(pc.or_kleene(in_name, pc.match_substring(self.folded_key, folded)).fill_null(False))

    def one_slip_from(self, folded: str) -> list[int]:
        """The nodes named by the text with one character dropped, added, changed or swapped with the next."""
        letters = {*string.ascii_lowercase, *string.digits, *" .:/", *folded}
        spellings = set()
        for at in range(len(folded) + 1):
            head, tail = folded[:at], folded[at:]
            spellings |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
            spellings.update(head + letter + rest for letter in letters for rest in (tail, tail[1:]))
        return [node for nodes in self.find(list(spellings)) for node in nodes]


def texts(column: pa.Array, nodes: Numbers) -> list[str]:
    # Calling an Arrow kernel costs as much as reading a dozen values one by one.
    if len(nodes) < 12:
        return [column[node].as_py() for node in nodes.tolist()]
    taken: list[str] = column.take(nodes).to_pylist()
    return taken


def name_ranks(names: pa.Array) -> Stored:
    """Each node's place when sorted by name. The sort is stable, so ties stay in id order."""
    order: Numbers = pc.sort_indices(names).to_numpy()
    ranks = np.empty(len(names), np.int32)
    ranks[order] = np.arange(len(names), dtype=np.int32)
    return ranks


def _folded(column: pa.Array) -> pa.Array:
    """`fold` for a column. Arrow does the usual names, and Python those that need Unicode's rules."""
    folded = pc.ascii_lower(column)
    for separator in "-_":
        folded = pc.replace_substring(folded, separator, " ")
    unusual = pc.match_substring_regex(folded, r"[^ -~]|  |^ | $")
    rest = pa.array([fold(text) for text in column.filter(unusual).to_pylist()], pa.string())
    return pc.replace_with_mask(folded, unusual, rest) if len(rest) else folded


def _hashed(column: pa.Array) -> Stored:
    slices = (
        column.slice(at, _ROWS_AT_ONCE).cast(pa.binary()) for at in range(0, len(column), _ROWS_AT_ONCE)
    )
    return _hashes(text for part in slices for text in part.to_numpy(zero_copy_only=False))


def _hashes(encoded: Iterable[bytes]) -> Stored:
    return np.fromiter(map(crc32, encoded), np.uint32)


def _mask(flags: pa.Array) -> Mask:
    mask: Mask = flags.to_numpy(zero_copy_only=False)
    return mask
