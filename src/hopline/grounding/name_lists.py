"""Lists of names, compared with the sets that the results have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from hopline.core.phrases import listed
from hopline.grounding.evidence import HOPS, NAME, Evidence, ResultRecords, stems_of, terms_in
from hopline.grounding.figures import FigureSearch
from hopline.grounding.reply_claims import Piece, ReplyClaim, says


class NameList(NamedTuple):
    terms: list[str]
    lead_in: list[Piece]
    """The statement that it is in, or that introduces its items."""
    counts: list[Piece]
    """The figures that announce it."""
    is_ranked: bool
    is_laid_out: bool = False
    """As items or rows."""


def lists_in(claims: Sequence[ReplyClaim], evidence: Evidence) -> Iterator[NameList]:
    for claim in claims:
        for run in (run for run in claim.runs if run[1:]):
            is_announced = _is_announced(run, claim)
            is_last = not any(
                x.at > run[-1].at and evidence.are_alike(x.term, run[0].term) for x in claim.names
            )
            counts = [each for each in claim.figures if each.at < run[0].at and is_announced and is_last]
            yield NameList([name.term for name in run], claim.pieces, counts, True)
        if claim.siblings[1:] and claim is claim.siblings[0]:
            heads = [_head_of(each) for each in claim.siblings if each.runs]
            terms, above = [name.term for head in heads for name in head], claim.parent
            is_flat = len(heads) == len(claim.siblings) and not any(each.items for each in claim.siblings)
            if terms[1:] and all(evidence.are_alike(terms[0], term) for term in terms):
                earlier = [x for x in claims[: claims.index(claim)] if x.passage.kind != "titles"]
                # A figure that a list follows in its own sentence counts that list.
                counts = [
                    figure
                    for each in ([above] if above else earlier[-1:])
                    for figure in each.figures
                    if is_flat and not any(run[1:] and _is_announced(run, each) for run in each.runs)
                ]
                is_ranked = claim.passage.is_ranked
                yield NameList(
                    terms, above.pieces if above else [], counts, is_ranked and len(terms) == len(heads), True
                )


def _is_announced(run: list[Piece], claim: ReplyClaim) -> bool:
    return run[0].at > 0 and claim.pieces[run[0].at - 1].text in ":(—–"


def _head_of(item: ReplyClaim) -> list[Piece]:
    """What an item lists: its first names or, after a label that is no entity, its longest list."""
    has_label = item.passage.kind == "item" and ":" in item.passage.text and not item.names[0].labels
    if says(item.pieces[:1], "via"):
        return item.runs[-1]
    return max(reversed(item.runs), key=len) if has_label else item.runs[0]


def wrong_lists(claims: Sequence[ReplyClaim], evidence: Evidence, figures: FigureSearch) -> Iterator[str]:
    sets = sorted(filter(None, _sets_in(evidence)), key=len)
    for names in lists_in(claims, evidence):
        if not _is_partial(names.lead_in):
            yield from _miscounted(names, claims, evidence, figures)
        if not says(names.lead_in, "some", "worked", "top") and set(names.terms) not in sets:
            yield from _nearly_a_set(names, sets, claims, evidence)
        if set(names.terms) not in sets:
            yield from _substituted(names, claims, evidence)
    yield from _short_cells(claims, evidence)
    for claim in claims:
        yield from _regrouped(claim.runs, evidence)
        if claim.siblings[:1] == [claim]:
            yield from _regrouped([_head_of(each) for each in claim.siblings if each.runs], evidence)
    for claim in claims:
        yield from _wrongly_alone(claim, evidence)


def _wrongly_alone(claim: ReplyClaim, evidence: Evidence) -> Iterator[str]:
    """As in "only a depends on b". Any other word, such as "directly", may be what sets it apart."""
    words = [each for each in claim.pieces[1:] if each.is_word]
    if (
        evidence.rows
        and says(claim.pieces[:1], "only")
        and says(words, "depends")
        and all(x.senses & {"depends", "and", "it"} for x in words)
    ):
        _, rows = evidence.rows[-1]
        found, given = rows.terms.get(NAME, set()), claim.terms - evidence.subjects
        nearest = terms_in(x for record in rows.groups(HOPS)[1] for x in record.get(NAME, ()))
        if given and given < found and given != nearest:
            yield _leaves_out(found - given, evidence)


def _miscounted(
    names: NameList, claims: Sequence[ReplyClaim], evidence: Evidence, figures: FigureSearch
) -> Iterator[str]:
    """A list much shorter than its count is plainly a choice. One that is longer, or nearly as long, is at fault."""
    size, nouns = len(set(names.terms)), evidence.nouns_for(names.terms)
    if _gives(names.counts, size) or _gives(names.counts, len(names.terms)):
        return
    for count in names.counts:
        figure, words = count.value, figures.words[count]
        counts = [x for x in figures.sources[count] if x.origin in ("total", "count") or "count" in x.words]
        is_a_count = words & nouns or any(words <= x.words - stems_of(HOPS) for x in counts)
        if figure.amounts and not (figure.unit or figure.is_percent) and is_a_count:
            lacking = int(figure.amounts[0].value) - size
            is_owned_up = any(
                _gives(x.figures, lacking) or _gives(x.figures, size)
                for x in claims
                if x.passage.kind == "prose"
            )
            is_too_long = lacking < 0 and count is names.counts[-1] and count in names.lead_in
            if is_too_long or (0 < lacking <= max(1, size // 6) and not is_owned_up):
                yield f"It says {count.text}, and lists {size}."


def _nearly_a_set(
    names: NameList, sets: list[set[str]], claims: Sequence[ReplyClaim], evidence: Evidence
) -> Iterator[str]:
    """A list that is a set of the results but for one name, which is left out of the reply or added."""
    terms, named = set(names.terms), {term for claim in claims for term in claim.terms} | evidence.subjects
    if (whole := next((each for each in sets if terms < each), None)) is None:
        odd = next((terms - each for each in sets if each < terms and len(each) == len(terms) - 1 > 1), set())
        if odd - evidence.subjects and not any(terms <= path for path in evidence.paths):
            yield f"No result has {evidence.spellings.get(min(odd), min(odd))} with the rest of its list."
        return
    is_owned_up = str(len(terms)) in evidence.question or any(_gives(x.figures, len(terms)) for x in claims)
    is_long = (len(terms) > 2 or names.is_laid_out) and not says(names.lead_in, "not")
    if is_long and len(whole - terms) <= max(1, len(whole) // 6) and whole - named and not is_owned_up:
        yield _leaves_out(whole - named, evidence)


def _substituted(names: NameList, claims: Sequence[ReplyClaim], evidence: Evidence) -> Iterator[str]:
    """A list with the size and the count of a call's rows, in which one of them has given way to another name."""
    terms = set(names.terms)
    for _, rows in evidence.rows if _gives(names.lead_in, len(terms)) else ():
        found = rows.terms.get(NAME, set())
        if len(found) == len(terms) == len(found & terms) + 1 > 2 and not says(names.lead_in, "some"):
            yield _leaves_out(found - terms, evidence)


def _regrouped(runs: list[list[Piece]], evidence: Evidence) -> Iterator[str]:
    """Lists that share out the rows as a field's values do, but for two names that have changed places."""
    for _, rows in evidence.rows if runs[2:] else ():
        names = rows.terms.get(NAME, set())
        lists = {frozenset(each.term for each in run) for run in runs if run[0].term in names}
        partitions = [
            {frozenset(ResultRecords(each).terms.get(NAME, ())) for each in rows.groups(column).values()}
            for column in rows.columns
        ]
        for groups in partitions if not any(lists <= each for each in partitions) else ():
            odd = lists - groups
            for pair in product(*odd) if len(lists) == len(groups) > len(odd) == 2 else ():
                if {each.symmetric_difference(pair) for each in odd} <= groups:
                    yield f"{listed(sorted(evidence.spellings[x] for x in pair))} are each in the other's list."


def _gives(pieces: Sequence[Piece], number: int) -> bool:
    return any(each.figure and each.figure.equals(number) for each in pieces)


def _is_partial(pieces: Sequence[Piece]) -> bool:
    return says(pieces, "some") or any(each.text in ("...", "…") for each in pieces)


def _leaves_out(terms: set[str], evidence: Evidence) -> str:
    return f"Its list leaves out {listed([evidence.spellings[term] for term in sorted(terms)])}."


def _sets_in(evidence: Evidence) -> Iterator[set[str]]:
    """Each column, each list in a cell, and each part of a column that shares a value or has no zero."""
    for table in evidence.tables:
        parts = [table.records, *([record] for record in table.records)]
        parts += (group for column in table.columns for group in table.groups(column).values() if group[1:])
        parts += (
            [each for each in table.records if each.get(column) in ([], None)] for column in table.terms
        )
        parts += ([each for each in table.records if each.get(column) != [0]] for column in table.columns)
        for column in table.terms:
            yield from (terms_in(x for record in part for x in record.get(column, ())) for part in parts)


def _short_cells(claims: Sequence[ReplyClaim], evidence: Evidence) -> Iterator[str]:
    """An item or a row that gives part of a record's list, where its siblings give all of theirs."""
    for siblings in (claim.siblings for claim in claims if claim.siblings[:1] == [claim]):
        items = [item for item in siblings if item.names and not _is_partial(item.pieces)]
        for table, column in (
            (each, name) for each in evidence.tables for name in each.terms if name != "path"
        ):
            groups, lacking = table.groups(NAME), []
            for item in items:
                cell = terms_in(x for each in groups[item.names[0].term] for x in each.get(column, ()))
                cell -= evidence.subjects
                lacking += [cell - item.terms] if len(cell) > 1 and cell & item.terms else []
            if len(short := list(filter(None, lacking))) == 1 < len(lacking):
                yield _leaves_out(short[0], evidence)


def unnamed_rows(claims: Sequence[ReplyClaim], evidence: Evidence) -> str | None:
    """A caveat for a reply that lists some of a result's rows, and doesn't say that there are others."""
    step, rows = evidence.rows[-1]
    named, total = {term for claim in claims for term in claim.terms}, step.result.total
    names = next((terms for terms in rows.terms.values() if len(terms) == total == len(rows.records)), set())
    has_a_list = any(set(each.terms) <= names for each in lists_in(claims, evidence))
    has_a_list |= any(says(claim.pieces, "only") and claim.terms & names for claim in claims)
    if has_a_list and names - named - evidence.subjects and not any(_gives(x.figures, total) for x in claims):
        return f"This names {len(names & named):,} of the {total:,} that were found."
    return None
