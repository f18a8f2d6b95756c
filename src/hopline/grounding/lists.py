"""Lists of names, compared with the sets and the order that the results have."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from hopline.core.wording import listed
from hopline.grounding.evidence import HOPS, NAME, Evidence, Table, terms_in
from hopline.grounding.figures import Figures
from hopline.grounding.mentions import Sentence
from hopline.grounding.numerals import Figure


class NameList(NamedTuple):
    terms: list[str]
    lead_in: Sentence | None
    """The sentence that it is in, or that introduces its items."""
    counts: list[Figure]
    """The figures that announce it."""
    is_ranked: bool


def lists_in(sentences: Sequence[Sentence], evidence: Evidence) -> Iterator[NameList]:
    for sentence in sentences:
        for at, run in enumerate(sentence.runs):
            start = sentence.runs[at - 1].end if at else 0
            opens = sentence.bare[start : run.start].rstrip(" *`\"'").endswith((":", "(", "—", "–"))
            counts = [each for each in sentence.figures if each.end <= run.start] if opens else []
            is_whole = not any(
                evidence.are_alike(x.terms[0], run.terms[0]) and x.start > run.start for x in sentence.runs
            )
            if len(run.members) > 1:
                yield NameList(run.terms, sentence, counts if is_whole else [], True)
        if sentence.siblings[1:] and sentence is sentence.siblings[0]:
            heads = [_head_of(each) for each in sentence.siblings if each.runs]
            terms = [term for head in heads for term in head]
            lead_in = sentence.parent
            if lead_in and lead_in.passage.kind == "titles":
                lead_in = lead_in.parent
            is_flat = len(heads) == len(sentence.siblings) and not any(
                each.items for each in sentence.siblings
            )
            if len(terms) > 1 and all(evidence.are_alike(terms[0], term) for term in terms):
                counts = lead_in.figures if lead_in and is_flat else []
                yield NameList(
                    terms, lead_in, counts, sentence.passage.is_ranked and len(terms) == len(heads)
                )


def _head_of(item: Sentence) -> list[str]:
    """What an item lists: its first names or, after a label that is no entity, its longest list."""
    has_label = item.passage.kind == "item" and ":" in item.bare and not item.known[0].labels
    return (max(reversed(item.runs), key=lambda run: len(run.members)) if has_label else item.runs[0]).terms


def wrong_lists(sentences: Sequence[Sentence], evidence: Evidence, figures: Figures) -> Iterator[str]:
    named = {term for sentence in sentences for term in sentence.terms} | evidence.subjects
    said = [figure for sentence in sentences for figure in sentence.figures]
    sets = list(_sets_in(evidence))
    for names in lists_in(sentences, evidence):
        size = len(set(names.terms))
        counts = [each for each in names.counts if _counts_such(each, names, figures, evidence)]
        is_counted = any(each.equals(size) or each.equals(len(names.terms)) for each in names.counts)
        if counts and not is_counted and all(each.amounts[0].value < size for each in counts):
            yield f"It says {counts[-1].written}, and lists {size}."
        elif not is_counted or not any(set(names.terms) == each for each in sets):
            missing = _left_out(names, counts, sets, named, said, evidence)
            if missing:
                yield f"Its list leaves out {listed([evidence.spellings[term] for term in missing])}."
        if names.is_ranked and len(names.terms) > 2:
            yield from _wrong_order(names.terms, evidence, must_be_asked=False)
    yield from _short_cells(sentences, evidence)
    if not any(sentence.has("not") and len(sentence.known) > 1 for sentence in sentences):
        in_order = [mention.term for sentence in sentences for mention in sentence.known]
        yield from _wrong_order(in_order, evidence, must_be_asked=True)


def _short_cells(sentences: Sequence[Sentence], evidence: Evidence) -> Iterator[str]:
    """An item or a row that gives part of a record's list, where its siblings give all of theirs."""
    for siblings in (each.siblings for each in sentences if each.siblings[:1] == [each]):
        for table in evidence.tables:
            for column in table.terms.keys() - {NAME}:
                lacking = {}
                for item in siblings:
                    heads = [
                        each
                        for each in table.records
                        if item.known and each.get(NAME) == [item.known[0].term]
                    ]
                    cell = {
                        term for each in heads for term in terms_in(each.get(column, ()))
                    } - evidence.subjects
                    if len(cell) > 1 and cell & item.terms and not (item.has("some") or "..." in item.bare):
                        lacking[item] = cell - item.terms
                if len(short := [terms for terms in lacking.values() if terms]) == 1 < len(lacking):
                    yield f"Its list leaves out {listed([evidence.spellings[term] for term in sorted(short[0])])}."


def _counts_such(figure: Figure, names: NameList, figures: Figures, evidence: Evidence) -> bool:
    """Whether the figure is a count of the sort of thing that is listed."""
    sources = figures.sources[figure]
    nouns = evidence.nouns_for(names.terms[0])
    is_a_count = any(each.origin in ("total", "part") and each.column != "rank" for each in sources)
    is_plain = figure.amounts and not (figure.unit or figure.is_percent)
    return bool(is_plain) and is_a_count and (not figure.words or bool(figure.words & (nouns | {"direct"})))


def _sets_in(evidence: Evidence) -> Iterator[set[str]]:
    """Each column, each list in a cell, and each part of a column that shares a value."""
    for table in evidence.tables:
        for column, terms in table.terms.items():
            yield terms
            groups: dict[object, set[str]] = defaultdict(set)
            for record in table.records:
                cell = set(terms_in(record.get(column, ())))
                yield cell
                for other, values in record.items():
                    for value in values or [""]:
                        groups[other, value] |= cell
            yield from groups.values()


def _left_out(
    names: NameList,
    counts: list[Figure],
    sets: list[set[str]],
    named: set[str],
    said: list[Figure],
    evidence: Evidence,
) -> list[str]:
    """A short list is plainly a choice. One that lacks little of a set, or gives the set's size, passes for all."""
    terms, lead_in = set(names.terms), names.lead_in
    if lead_in and (lead_in.has("some") or (lead_in.has("not") and not counts) or "..." in lead_in.bare):
        return []
    for whole in sorted((each for each in sets if terms < each), key=len):
        missing = whole - named
        is_announced = any(each.equals(len(whole)) for each in counts[-1:])
        is_nearly_all = len(terms) > 2 and len(whole - terms) <= max(1, len(whole) // 6) and terms not in sets
        has_size, has_whole, has_rest = (
            any(each.equals(n) for each in said) for n in (len(terms), len(whole), len(whole - terms))
        )
        is_owned_up = (
            (has_size and has_whole) or (has_rest and is_announced) or str(len(terms)) in evidence.question
        )
        if not missing:
            return []
        if (is_announced or is_nearly_all) and not is_owned_up:
            return sorted(missing)
    return []


def _wrong_order(terms: list[str], evidence: Evidence, *, must_be_asked: bool) -> Iterator[str]:
    """The top of a ranking, in an order that no column of it has."""
    rankings = [
        (rows, column)
        for step, rows in evidence.rows
        if not must_be_asked or "order" in str(step.arguments).casefold() or step.tool == "rank"
        for column in rows.columns
        if column != HOPS and _is_sorted(values := _values(rows, column)) and len(set(values)) > 1
    ]
    problems = []
    for rows, column in rankings:
        for key, held in rows.terms.items():
            order = terms_in(rows.columns[key])
            given = [term for term in dict.fromkeys(terms) if term in held]
            if len(order) != len(rows.records) or len(held) != len(order) or len(given) < 2:
                continue
            if set(given) != set(order[: len(given)]) or evidence.subjects & set(given):
                continue
            places = [order.index(term) for term in given]
            if _follows_an_order(places, rows, column, given):
                return
            problems.append(
                f"The results have these in the order {listed([evidence.spellings[x] for x in order[: len(given)]])}."
            )
    yield from problems[:1]


def _follows_an_order(places: list[int], rows: Table, ranked_by: str, given: list[str]) -> bool:
    ranked = _values(rows, ranked_by)
    if [ranked[place] for place in places] == ranked[: len(places)]:
        return True
    if len(places) == 2:
        return False
    columns = (
        [values[place] for place in places] for name in rows.columns if (values := _values(rows, name))
    )
    return given == sorted(given) or any(_is_sorted(each) and len(set(each)) > 2 for each in columns)


def _values(rows: Table, column: str) -> list[Any]:
    """A column of numbers or times, if every row has just one."""
    values = rows.columns[column]
    is_sortable = len({type(value) for value in values}) == 1 and not isinstance(values[0], str)
    return values if is_sortable and len(values) == len(rows.records) else []


def _is_sorted(values: list[Any]) -> bool:
    return all(a <= b for a, b in pairwise(values)) or all(a >= b for a, b in pairwise(values))


def unnamed_rows(sentences: Sequence[Sentence], evidence: Evidence) -> str | None:
    """A caveat for a reply that lists some of a result's rows, and doesn't say that there are others."""
    step, rows = evidence.rows[-1]
    named = {term for sentence in sentences for term in sentence.terms}
    said = [figure for sentence in sentences for figure in sentence.figures]
    names = next((terms for terms in rows.terms.values() if len(terms) == len(rows.records) > 1), set())
    has_a_list = any(set(each.terms) <= names for each in lists_in(sentences, evidence))
    total = step.result.total
    if has_a_list and names - named - evidence.subjects and not any(each.equals(total) for each in said):
        return (
            None
            if total > len(rows.records)
            else f"This names {len(names & named):,} of the {total:,} that were found."
        )
    return None
