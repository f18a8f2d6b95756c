"""Orders, superlatives and comparisons, compared with the columns that can be ranked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import takewhile

from hopline.core.phrases import listed
from hopline.grounding.evidence import HOPS, Evidence, ResultRecords, stems_of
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
    for columns in ([scores for _, scores in _scores_in(rows)] for rows in results):
        for ranking in (each for each in columns if _is_sorted(list(each.values()))):
            given = [term for term in dict.fromkeys(terms) if term in ranking]
            top = list(ranking)[: len(given)]
            if len(given) < 2 or set(given) != set(top) or evidence.subjects & set(given):
                continue
            has_another_order = given == sorted(given) or any(
                _is_sorted([each[term] for term in given], distinct=3)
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


def wrong_comparisons(claim: ReplyClaim, evidence: Evidence) -> Iterator[str]:
    """As in "A has the most tickets", "the longest route is to A" and "A has more tickets than B".

    A word that neither the question nor the results have may narrow the claim, as in "the longest domestic route".
    """
    columns = [each for _, rows in evidence.rows for each in _scores_in(rows)]
    ranked = [name for name in claim.names if any(name.term in scores for _, scores in columns)]
    asked = stems_of(evidence.question)
    for word in claim.pieces:
        sign = 1 if word.senses & {"most", "more"} else -1 if word.senses & {"least", "less"} else 0
        if not sign or says(claim.pieces[: word.at], "not", "some", "second"):
            continue
        clause = claim.clause_of(word)
        after = list(
            takewhile(lambda x: x not in ranked and "and" not in x.senses, clause[clause.index(word) + 1 :])
        )
        before, later = (
            [x for x in ranked if x in clause and x.at < word.at],
            [x for x in ranked if x.at > word.at],
        )
        if word.senses & {"more", "less"}:
            subject, rivals = before[-1:] if says([word, *after], "than") and later else [], later[:1]
        else:
            subject, rivals = before[-1:] or later[: says(after, "is")], []
        is_narrowed = any(
            x.is_word and not x.senses and not stems_of(x.text) <= asked | evidence.words for x in after
        )
        if not subject or is_narrowed or any(x.term and x.term not in evidence.subjects for x in after):
            continue
        term, words = subject[0].term, stems_of(*(each.text for each in after))
        own = [(name, scores) for name, scores in columns if term in scores]
        meant = [scores for name, scores in own if stems_of(name) & words]
        if not meant and (says([word], "size", "time") or word.stem in asked):
            # "The most critical" may have the lowest tier, so the first row is never beaten.
            meant = [
                x
                for name, x in own
                if (name == "time") == says([word], "time") and (rivals or term != next(iter(x)))
            ]
        beaten = [
            any((x[each.term] - x[term]) * sign >= 0 for each in rivals if each.term in x)
            if rivals
            else any((score - x[term]) * sign > 0 for score in x.values())
            for x in meant
        ]
        if beaten and all(beaten):
            yield f"The results don't put '{subject[0].text}' where “{word.text}” says."


def _scores_in(rows: ResultRecords) -> Iterator[tuple[str, Scores]]:
    """Each column that has one number or time for every row, by each column that tells the rows apart."""
    keys = [rows.columns[key] for key, terms in rows.terms.items() if len(terms) == len(rows.columns[key])]
    for name, values in rows.columns.items():
        numbers = [x.timestamp() if isinstance(x, datetime) else x for x in values if not isinstance(x, str)]
        for key in keys if name != HOPS and numbers else ():
            if len(key) == len(numbers) == len(rows.records):
                kind = "time" if isinstance(values[0], datetime) else name
                yield kind, dict(zip(map(str, key), numbers, strict=True))


def _is_sorted(values: list[float], distinct: int = 2) -> bool:
    return len(set(values)) >= distinct and sorted(values) in (values, values[::-1])
