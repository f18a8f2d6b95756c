"""A change to one table of nodes or edges, in a form that can be kept, chained and replayed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.columns import stack
from hopline.facts.changes import Difference
from hopline.facts.fact_tables import Subject, distinct_identities, identities, is_among


class Patch(NamedTuple):
    """First every row with a key, or two ends, in `withdrawn` goes. Then `rows` are added. None is no rows."""

    withdrawn: pa.Table | None
    rows: pa.Table | None

    @property
    def size(self) -> int:
        return max(0 if table is None else len(table) for table in self)


def patches_for(difference: Difference) -> dict[Subject, Patch]:
    """The patches that turn the old facts into the new."""
    old, new = difference.old.tables, difference.new.tables
    return {
        subject: Patch(identities(old[subject]) if subject in old else None, new.get(subject))
        for subject in old | new
    }


def chained(patches: Sequence[Patch]) -> Patch:
    """One patch that does what these do, in this order. Its `rows` are what they leave of an empty table."""
    withdrawn: list[pa.Table] = []
    kept: list[pa.Table] = []
    for patch in reversed(patches):
        if (rows := patch.rows) is not None:
            if withdrawn:
                rows = rows.filter(pc.invert(is_among(rows, pa.concat_tables(withdrawn))))
            if len(rows):
                kept.append(rows)
        if patch.withdrawn is not None:
            withdrawn.append(patch.withdrawn)
    return Patch(
        distinct_identities(pa.concat_tables(withdrawn)) if withdrawn else None,
        stack(kept[::-1]) if kept else None,
    )
