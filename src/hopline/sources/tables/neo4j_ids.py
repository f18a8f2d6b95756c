"""The id spaces of neo4j-admin's CSV, and ids that are made of several columns."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import KEY, NodeBatch, Source
from hopline.files.table import first_true
from hopline.sources.file import File
from hopline.sources.tables.declared import labels_of
from hopline.sources.tables.table_batches import Kind
from hopline.sources.tables.table_rows import Column, Rows

_SLASH = "%2F"


def ids_in(rows: Rows, positions: list[int]) -> Column:
    """Several id columns make one id together. A slash in one is escaped, so that two ids never become one."""
    parts = [rows.table.text(position) for position in positions]
    if len(parts) == 1:
        return parts[0]
    return pc.binary_join_element_wise(*(pc.replace_substring(part, "/", _SLASH) for part in parts), "/")


class IdSpaces:
    """The nodes of each id space. Where two share a label and an id, the later one's keys get a prefix."""

    def __init__(self, stored: list[Source]) -> None:
        self._nodes: dict[str, list[NodeBatch]] = defaultdict(list)
        self.prefixed = {source.details["id_space"] for source in stored if source.details.get("prefixed")}
        self.composite = {source.details["id_space"] for source in stored if source.details.get("composite")}
        for source in stored:
            if "id_space" in source.details:
                self._nodes[source.details["id_space"]] += (
                    one for one in source.batches if isinstance(one, NodeBatch)
                )

    def keys(self, space: str, ids: Column) -> Column:
        return pc.binary_join_element_wise(space, ids, "/") if space in self.prefixed else ids

    def referred_to(self, rows: Rows, space: str, positions: list[int]) -> Column:
        """The keys that an edge's columns mean. One column gives a composite id as its parts run together."""
        ids = ids_in(rows, positions)
        if len(positions) > 1 or space not in self.composite:
            return self.keys(space, ids)
        known = pa.chunked_array(
            [part for one in self._nodes[space] for part in one.table[KEY].chunks], pa.string()
        ).unique()
        own = pc.utf8_slice_codeunits(known, len(space) + 1) if space in self.prefixed else known
        run_together = pc.replace_substring(pc.replace_substring(own, "/", ""), _SLASH, "/")
        counts = run_together.value_counts()
        shared = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
        if (row := first_true(pc.is_in(ids, shared))) is not None:
            raise rows.table.error(
                row, f"The id {ids[row]} fits several nodes. Give each of its parts a column."
            )
        return pc.coalesce(known.take(pc.index_in(ids, run_together)), self.keys(space, ids))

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
