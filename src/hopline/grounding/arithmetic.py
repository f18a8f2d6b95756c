"""What a figure may have been worked out from: sums, differences, shares, spans of time and counts of names.

Only what a statement has to hand is combined. With every value in the results, any number would come out.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import combinations, permutations
from statistics import fmean

from hopline.grounding.evidence import HOPS, Evidence, stems_of
from hopline.grounding.mentions import Sentence
from hopline.grounding.numerals import Figure
from hopline.grounding.quantities import Quantity
from hopline.grounding.small_words import DAY, SECONDS_IN

_MOST_OPERANDS = 40


def worked_out(
    figure: Figure,
    sentence: Sentence,
    reply: Sequence[Sentence],
    stated: Mapping[Figure, list[Quantity]],
    own: list[Quantity],
    everything: list[Quantity],
    evidence: Evidence,
) -> Iterator[Quantity]:
    """`stated` has the sources of the reply's figures, and `own` the fields of what the statement names."""

    def sources(sentences: Sequence[Sentence]) -> list[Quantity]:
        figures = (each for one in sentences for each in one.figures if each is not figure and stated[each])
        return [max(stated[each], key=lambda source: source.origin == "field") for each in figures]

    near, far = sources([sentence]), sources(reply)
    totals = [each for each in everything if each.origin == "total"]
    operands = [*near, *own][:_MOST_OPERANDS] if near or own else far[:_MOST_OPERANDS]
    yield from _spans_of_time(figure, [*near, *(own or far)][:_MOST_OPERANDS], evidence.view.now)
    if (
        figure.is_percent
        or figure.amounts[0].step < 1
        or sentence.bare[figure.end :].startswith(("x", "×", " times"))
    ):
        yield from _shares(
            figure, [*operands, *(far if len(near) < 2 else ())][:_MOST_OPERANDS], set(far), everything
        )
    if not figure.is_percent:
        for group in (near, own, far):
            yield from _sums(group[:_MOST_OPERANDS])
        yield from _counts(sentence, reply, [*near, *totals], far, evidence)


def _numbers(quantities: Sequence[Quantity]) -> list[tuple[float, Quantity]]:
    return [(each.value, each) for each in quantities if not isinstance(each.value, datetime)]


def _spans_of_time(figure: Figure, operands: list[Quantity], now: datetime) -> Iterator[Quantity]:
    moments = {each.value for each in operands if isinstance(each.value, datetime)}
    for one, other in combinations({*moments, now}, 2):
        seconds = abs((one - other).total_seconds())
        for unit in [figure.unit] if figure.unit else [DAY, SECONDS_IN["year"]]:
            span = seconds / unit
            yield from (Quantity(each, "derived") for each in (span, int(span), -(-span // 1)) if each)


def _shares(
    figure: Figure, operands: list[Quantity], said: set[Quantity], everything: list[Quantity]
) -> Iterator[Quantity]:
    numbers = [(value, each) for value, each in _numbers(operands) if each.column != HOPS]
    pairs = [
        (part, whole)
        for (part, one), (whole, other) in permutations(numbers, 2)
        if one.words & other.words or {one, other} <= said
    ]
    totals = [value for value, each in _numbers(everything) if each.origin == "total"]
    for value, each in _numbers(operands):
        column = each.table.columns.get(each.column, ()) if each.table and each.origin == "field" else ()
        whole = sum(number for number in column if isinstance(number, float))
        pairs += [(value, total) for total in (whole, *totals) if total >= value]
    for part, whole in pairs:
        if whole:
            ratios = (
                (100 * part / whole, 100 * (part - whole) / whole) if figure.is_percent else (part / whole,)
            )
            yield from (Quantity(ratio, "derived") for ratio in ratios)


def _sums(operands: list[Quantity]) -> Iterator[Quantity]:
    """Of values that measure the same thing: any two, or several in a row."""
    alike: dict[frozenset[str], list[float]] = defaultdict(list)
    for value, each in _numbers(operands):
        if each.column != HOPS and each.origin != "given":
            alike[each.words].append(value)
    for words, values in alike.items():
        results = [result for one, other in combinations(values, 2) for result in (one + other, one - other)]
        results += [
            sum(values[start:end])
            for start, end in combinations(range(len(values) + 1), 2)
            if end > start + 2
        ]
        results += [fmean(values)] if len(values) > 1 else []
        yield from (Quantity(result, "derived", words) for result in results)
    # Fields such as `volume` and `volume_previous`, and whatever else the statement itself sets side by side.
    for (one, first), (other, second) in combinations(_numbers(operands), 2):
        is_related = first.words & second.words or min(one, other) > _MOST_OPERANDS
        if first.words != second.words and is_related and HOPS not in (first.column, second.column):
            yield from (
                Quantity(each, "derived", first.words | second.words) for each in (one + other, one - other)
            )


def _counts(
    sentence: Sentence,
    reply: Sequence[Sentence],
    wholes: list[Quantity],
    stated: list[Quantity],
    evidence: Evidence,
) -> Iterator[Quantity]:
    """How many names there are, how many that leaves, and how far apart two are."""
    sizes = {len(run.members) for run in sentence.runs if len(run.members) > 1} | {len(sentence.items)} - {0}
    for group in ([sentence], sentence.items, reply[: reply.index(sentence) + 1], reply):
        named = {term for each in group for term in each.terms} - evidence.subjects
        sizes |= {sum(evidence.are_alike(term, other) for other in named) for term in named}
    yield from (Quantity(size, "part", evidence.nouns) for size in sizes)
    taken = {*sizes, *(value for value, each in _numbers(stated) if each.origin == "part" or each.is_summary)}
    for whole, each in _numbers(wholes):
        if each.origin in ("total", "part") or each.is_summary:
            yield from (
                Quantity(whole - size, "part", each.words, column="rest") for size in taken if size < whole
            )
    for one, other in permutations(sentence.terms | evidence.subjects, 2) if len(sentence.terms) < 4 else ():
        if one in sentence.terms and (hops := evidence.distance(one, other, evidence.edges)):
            yield Quantity(hops, "derived", stems_of(HOPS))
