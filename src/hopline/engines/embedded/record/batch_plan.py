"""Works out which batches a change of facts adds, and which it ends."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from hopline.engines.embedded.record.batch_rows import (
    FORMER_NAMES,
    NewBatch,
    current_sizes,
    encoded,
    select_batches,
)
from hopline.engines.embedded.record.store_file import StoreFile
from hopline.facts.changes import Difference
from hopline.facts.claims import claims_by_source, former_names
from hopline.facts.fact_tables import Facts
from hopline.facts.patches import chained, patches_for

_LONGEST_RUN = 16


class BatchPlan(NamedTuple):
    added: list[NewBatch]
    ended: list[int]


def plan_batches(
    file: StoreFile, difference: Difference, names: Mapping[int, str], gone: Collection[int] = ()
) -> BatchPlan:
    """Only what differs is written. `names` are the sources afterwards, and `gone` those that were withdrawn."""
    old, new = (claims_by_source(facts) | {FORMER_NAMES: former_names(facts)} for facts in difference)
    patches = {
        (number, subject): patch
        for number in sorted((old.keys() | new.keys()).difference(gone))
        for subject, patch in patches_for(
            Difference.between(old.get(number, Facts()), new.get(number, Facts()))
        ).items()
    }
    with file.reading() as database:
        ended = [batch for number in gone for batch in current_sizes(database, number)]
        sizes = {chain: current_sizes(database, *chain) for chain in patches}
        folded = {
            chain: select_batches(database, _to_fold(sizes[chain], patches[chain].size)) for chain in patches
        }

    added: list[NewBatch] = []
    for (number, subject), patch in patches.items():
        earlier = folded[number, subject]
        whole = chained([*(batch.patch() for batch in earlier), patch]) if earlier else patch
        if len(earlier) == len(sizes[number, subject]):
            whole = whole._replace(withdrawn=None)  # Nothing comes before it.
        added += encoded(names.get(number, ""), number, subject, whole)
        ended += (batch.id for batch in earlier)
    return BatchPlan(added, ended)


def _to_fold(sizes: dict[int, int], arriving: int) -> Sequence[int]:
    """The newest batches of a chain, if it pays to write them again as one with the patch that is arriving.

    A batch joins the run unless it is over twice as large as all that follows it. So a row is written again only
    a few times, however many small changes come after it, and a chain stays short.
    """
    run: list[int] = []
    later = arriving
    for batch, size in reversed(sizes.items()):
        if size > 2 * later:
            break
        run.append(batch)
        later += size
    # A patch that withdraws or replaces much of a source is best stored as what it leaves.
    replaces_much = len(run) == len(sizes) and later <= 3 * arriving
    return run if len(run) >= _LONGEST_RUN or replaces_much else []
