"""The order of a reply's names, compared with that of the rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime

from hopline.core.phrases import listed
from hopline.grounding.evidence import HOPS, Evidence, ResultRecords
from hopline.grounding.measures import is_sorted
from hopline.grounding.name_lists import lists_in
from hopline.grounding.reply_claims import ReplyClaim, says

Scores = dict[str, float]
"""One column's value for each name, in the order of the rows."""


def wrong_orders(claims: Sequence[ReplyClaim], evidence: Evidence) -> Iterator[str]:
    """The top of a ranking, in an order that no column of it has."""
    for names in lists_in(claims, evidence):
        if names.is_ranked and len(names.terms) > 2:
            yield from _out_of_order(names.terms, [rows for _, rows in evidence.rows], evidence)
    if not any(says(claim.pieces, "not") and claim.names[1:] for claim in claims):
        asked = [
            rows
            for step, rows in evidence.rows
            if step.tool == "rank" or "order" in str(step.arguments).lower()
        ]
        yield from _out_of_order([name.term for claim in claims for name in claim.names], asked, evidence)


def _out_of_order(terms: list[str], results: list[ResultRecords], evidence: Evidence) -> list[str]:
    problems = []
    for columns in (list(_scores_in(rows)) for rows in results):
        for ranking in (each for each in columns if is_sorted(list(each.values()))):
            given = [term for term in dict.fromkeys(terms) if term in ranking]
            top = list(ranking)[: len(given)]
            if len(given) < 2 or set(given) != set(top) or evidence.subjects & set(given):
                continue
            has_another_order = given == sorted(given) or any(
                is_sorted([each[term] for term in given], distinct=3)
                for each in columns
                if set(given) <= set(each)
            )
            if [ranking[term] for term in given] == [ranking[term] for term in top] or (
                given[2:] and has_another_order
            ):
                return []
            problems.append(
                f"The results have these in the order {listed([evidence.spellings[x] for x in top])}."
            )
    return problems[:1]


def _scores_in(rows: ResultRecords) -> Iterator[Scores]:
    """Each column that has one number or time for every row, by each column that tells the rows apart."""
    keys = [rows.columns[key] for key, terms in rows.terms.items() if len(terms) == len(rows.columns[key])]
    for name, values in rows.columns.items():
        numbers = [x.timestamp() if isinstance(x, datetime) else x for x in values if not isinstance(x, str)]
        for key in keys if name != HOPS and numbers else ():
            if len(key) == len(numbers) == len(rows.records):
                yield dict(zip(map(str, key), numbers, strict=True))
