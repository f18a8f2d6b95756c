"""Where the optimiser of Ladybug 0.22 gives wrong results, and the way round each."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from hopline.cypher.outline import Edit, Outline

_AGGREGATES = {"avg", "collect", "count", "max", "min", "sum"}


def settings_for(outline: Outline) -> Iterator[str]:
    """Statements to run first. Each slows large queries down, so it is only for those that need it."""
    if ("COUNT", "{") in pairwise(token.key for token in outline.tokens):
        # Unless something else of theirs is used, the rows whose count is 0 are dropped.
        yield "CALL enable_plan_optimizer=false"
    last_hop = max((hop.start for hop in outline.hops), default=0)
    if any(sort.is_paged and sort.clause_end and sort.clause_end < last_hop for sort in outline.sorts):
        # The top few would be chosen from only those nodes that a later pattern matches.
        yield "CALL enable_semi_mask=false"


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
