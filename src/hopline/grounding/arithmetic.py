"""What a figure may have been worked out from: sums, differences, shares, spans of time and counts of names.

Only what a statement has to hand is combined. With every value in the results, any number would come out.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import accumulate, combinations
from statistics import fmean

from hopline.grounding.evidence import HOPS, Evidence
from hopline.grounding.quantities import Quantity
from hopline.grounding.reply_claims import Piece, ReplyClaim, says
from hopline.text.small_words import DAY, SECONDS_IN

_MOST_OPERANDS = 40


def worked_out(
    piece: Piece,
    claim: ReplyClaim,
    reply: Sequence[ReplyClaim],
    sources: Mapping[Piece, list[Quantity]],
    everything: list[Quantity],
    evidence: Evidence,
) -> Iterator[Quantity]:
    figure = piece.value
    stated = {
        x: max(each, key=lambda q: q.origin == "field")
        for x, each in sources.items()
        if each and x is not piece
    }
    far, near = list(stated.values())[:_MOST_OPERANDS], [stated[x] for x in claim.figures if x in stated]
    own = [each for each in everything if each.origin == "field" and each.is_named_in(claim)][:_MOST_OPERANDS]
    totals = [each for each in everything if each.origin == "total"]
    values: list[float] = []
    moments = {each.value for each in (*near, *(own or far)) if isinstance(each.value, datetime)}
    for one, other in combinations({*moments, evidence.view.now}, 2):
        for unit in [figure.unit] if figure.unit else [DAY, SECONDS_IN["year"]]:
            span = abs((one - other).total_seconds()) / unit
            values += [span, span // 1, abs((one.date() - other.date()).days) * DAY / unit]
    rows = [each for each in own if not each.is_summary]
    if figure.is_percent or figure.has_decimals or says(claim.pieces[piece.at + 1 :][:1], "times"):
        parts = [*near, *own, *([] if rows or near[1:] else far)]
        if says(claim.pieces, "worked", "top"):
            parts += (Quantity(each, "sum") for each in _runs_summed([x for x in far if x.is_of_a_row]))
        for ratio in _ratios(parts, rows, [*totals, *far]):
            values += [100 * ratio, 100 * ratio - 100] if figure.is_percent else [ratio]
    if not figure.is_percent:
        is_a_pair = says(claim.clause_of(piece), "than") and len({id(each.record) for each in rows}) > 1
        values += (each for group in ([rows] if is_a_pair else [near, own, far]) for each in _sums(group))
        wholes = [x.number for x in near + totals if x.origin in ("total", "count") or x.is_summary]
        sizes = _sizes(claim, reply, evidence) | {
            x.number for x in far if x.origin == "count" or x.is_summary
        }
        values += [] if is_a_pair else sizes
        is_a_rest = not is_a_pair and (says(claim.clause_of(piece), "worked", "more") or piece.text.isalpha())
        values += (whole - size for whole in wholes for size in sizes if size < whole and is_a_rest)
    return (Quantity(value, "sum") for value in values if value)


def _sums(operands: list[Quantity]) -> Iterator[float]:
    """Of values that measure the same thing: any two, or several in a row."""
    operands = [each for each in operands if each.number and each.column != HOPS and each.origin != "given"]
    alike = defaultdict(list)
    for each in operands:
        alike[each.words].append(each.number)
    for values in (each for each in alike.values() if each[1:]):
        yield fmean(values)
        yield from (
            sum(values[start:end])
            for start, end in combinations(range(len(values) + 1), 2)
            if end > start + 2
        )
    for one, other in combinations(operands, 2):
        if (
            one.words == other.words
            or one.words & other.words
            or min(one.number, other.number) > _MOST_OPERANDS
        ):
            yield from (one.number + other.number, one.number - other.number)


def _runs_summed(stated: list[Quantity]) -> Iterator[float]:
    """The first two, the first three and so on, of each column's values in the reply."""
    for column in {each.column for each in stated}:
        yield from accumulate(each.number for each in stated if each.column == column)


def _ratios(parts: list[Quantity], rows: list[Quantity], stated: list[Quantity]) -> Iterator[float]:
    """A value, or the named rows' values together, over its column's sum, a like value, or one that is stated."""
    for part in (each for each in parts if each.number and each.column != HOPS):
        column = part.table.columns.get(part.column, ()) if part.table else ()
        wholes = [
            sum(x for x in column if isinstance(x, float)),
            *(x.number for x in parts if x.words & part.words),
        ]
        wholes += (each.number for each in stated if part in stated or not part.is_summary)
        together = sum(each.number for each in rows if each.column == part.column)
        yield from (value / whole for whole in wholes if whole for value in (part.number, together))


def _sizes(claim: ReplyClaim, reply: Sequence[ReplyClaim], evidence: Evidence) -> set[float]:
    """How many names of a kind there are: in a list, the statement, what stands under it, or the reply so far."""
    sizes = {len(run) for run in claim.runs if run[1:]} | {len(each.items) for each in reply}
    for group in ([claim], claim.items, reply[: reply.index(claim) + 1], reply):
        named = {term for each in group for term in each.terms} - evidence.subjects
        sizes |= {sum(evidence.are_alike(term, other) for other in named) for term in named}
    return set(map(float, sizes))
