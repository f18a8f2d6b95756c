"""Finds nodes by key or name without reading them all, and puts them in order."""

from __future__ import annotations

import string
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.arrays import NONE, Mask, Numbers, numbers
from hopline.engines.embedded.index.bisection import as_mask, bisect, find_texts
from hopline.engines.embedded.index.blocks import Blocks
from hopline.engines.embedded.index.name_table import NameTable, texts_at

Column = Literal["key", "name", "folded_name"]


class NodeNames:
    """By node number, over the built rows and those that a delta added."""

    def __init__(
        self, nodes: Blocks[str], built: NameTable, added: NameTable | None = None, id_places: Numbers = NONE
    ) -> None:
        """`id_places` has, for each added row, how many built rows have a lower id."""
        self.built, self._added = built, added
        self._nodes, self._id_places = nodes, id_places
        self._tables = [(0, built)] if added is None else [(0, built), (nodes.built, added)]

    def find(self, folded: Sequence[str], *, aliases: bool = False) -> list[list[int]]:
        """For each folded text, the nodes whose folded key or name it is, or else one of whose `aliases`."""
        matches = [
            (at, first + row)
            for first, table in self._tables
            for at, row in (table.find_aliases(folded) if aliases else table.find(folded))
        ]
        found: list[list[int]] = [[] for _ in folded]
        nodes = self._nodes.numbers_of(numbers([row for _, row in matches])).tolist()
        for (at, _), node in zip(matches, nodes, strict=True):
            if node >= 0:
                found[at].append(node)
        return found

    def locate(self, label: str, keys: pa.Array) -> Numbers:
        """The node of this label with each key, or -1."""
        nodes = np.full(len(keys), -1)
        for block in (block for block, kind in enumerate(self._nodes.kinds) if kind == label):
            span = self._nodes.span(block)
            first, table = self._tables[span.start >= self._nodes.built]
            places, is_there = find_texts(table.key, slice(span.start - first, span.stop - first), keys)
            # The delta's block comes last, so a changed node is found after its outdated row.
            nodes[is_there] = self._nodes.numbers_of(places[is_there] + first)
        return nodes

    def containing(self, folded: str) -> Mask:
        return self._nodes.by_number(np.concatenate([table.containing(folded) for _, table in self._tables]))

    def one_slip_from(self, folded: str) -> list[int]:
        """The nodes named by the text with one character dropped, added, changed or swapped with the next."""
        letters = {*string.ascii_lowercase, *string.digits, *" .:/", *folded}
        spellings = set()
        for at in range(len(folded) + 1):
            head, tail = folded[:at], folded[at:]
            spellings |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
            spellings.update(head + letter + rest for letter in letters for rest in (tail, tail[1:]))
        return [node for nodes in self.find(list(spellings)) for node in nodes]

    def column(self, name: Column, nodes: Numbers) -> pa.Array:
        if self._added is None:
            return getattr(self.built, name).take(nodes)
        rows = self._nodes.rows_holding(nodes)
        is_added = rows >= self._nodes.built
        built = getattr(self.built, name).take(pa.array(rows, mask=is_added))
        if not is_added.any():
            return built
        return pc.coalesce(
            built, getattr(self._added, name).take(pa.array(rows - self._nodes.built, mask=~is_added))
        )

    def texts(self, name: Column, nodes: Numbers) -> list[str]:
        if self._added is None or self._nodes.rows_holding(nodes).max(initial=0) < self._nodes.built:
            return texts_at(getattr(self.built, name), nodes)
        taken: list[str] = self.column(name, nodes).to_pylist()
        return taken

    def ranks(self, nodes: Numbers, by: Literal["id", "name"]) -> Numbers:
        """As `Reader.ranks`. The delta's rows are slotted in between the built ones, which keep their order."""
        rows, built = self._nodes.rows_holding(nodes), self._nodes.built
        ranks = rows if by == "id" else self.built.name_rank.take(rows, mode="clip").astype(np.intp)
        if self._added is None or rows.max(initial=0) < built:
            return ranks
        places = self._id_places if by == "id" else self._name_places
        if len(nodes) > built // 16:
            added_before = np.arange(len(places) + 1).repeat(np.diff(places, prepend=0, append=built))
            ranks = ranks + added_before.take(ranks, mode="clip")
        else:
            ranks = ranks + places.searchsorted(ranks, side="right")
        is_added = rows >= built
        among_added = rows[is_added] - built
        if by == "name":
            among_added = self._added.name_rank.take(among_added).astype(np.intp)
        ranks[is_added] = places.take(among_added) + among_added
        return ranks

    @cached_property
    def _name_places(self) -> Numbers:
        """For the added rows in the order of their names, how many built rows come before each."""
        assert self._added is not None
        names, id_places = self._added.name.take(self._added.by_name), self._id_places[self._added.by_name]

        def is_before(tried: Numbers) -> Mask:
            rows = self.built.by_name.take(tried)
            theirs = self.built.name.take(rows)
            return as_mask(pc.less(theirs, names)) | (as_mask(pc.equal(theirs, names)) & (rows < id_places))

        return bisect(np.zeros(len(names)), np.full(len(names), self._nodes.built), is_before)
