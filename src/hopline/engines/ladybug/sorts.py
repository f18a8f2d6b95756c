"""Keeps ORDER BY meaning what it says on Ladybug 0.22, whose optimiser gets two uses of it wrong."""

from __future__ import annotations

from collections.abc import Iterator

from hopline.cypher.outline import Edit, Outline

_AGGREGATES = {"avg", "collect", "count", "max", "min", "sum"}


def sort_edits(outline: Outline) -> Iterator[Edit]:
    last_aggregate = max(
        (call.offset for call in outline.calls if call.name.lower() in _AGGREGATES), default=0
    )
    for keys_end, is_paged, clause_end in outline.sorts:
        # With a LIMIT, a sort of rows that fan out in two directions invents rows, unless a key depends on all of them.
        yield Edit(keys_end, keys_end, ", random() * 0 ")
        if clause_end is None:
            continue
        if not is_paged:
            # Only a RETURN may sort without paging.
            yield Edit(keys_end, keys_end, " SKIP 0 ")
        if clause_end < last_aggregate:
            # A sort that leads straight to an aggregate is dropped, even where a LIMIT comes between.
            yield Edit(clause_end, clause_end, f" UNWIND [0] AS __once{clause_end} ")
