"""What a statement says that a row is, or isn't: a flag such as `critical`, a status, or out of harm's way."""

from __future__ import annotations

from collections.abc import Iterator

from hopline.core.results import Row
from hopline.grounding.evidence import NAME, Evidence, stems_of, term_of
from hopline.grounding.reply_claims import Piece, ReplyClaim, says

_LINKING = frozenset({"is", "the", "each", "all", "not", "second", "still", "which", "will"})


def wrong_values(claim: ReplyClaim, evidence: Evidence) -> Iterator[str]:
    for value in (each for each in claim.names if not each.labels and each.term not in evidence.labels):
        fields = [x for table in evidence.tables for x, terms in table.terms.items() if value.term in terms]
        holders, is_denied = _holders(value, claim, stems_of(*fields))
        for name in holders:
            if _has(name.term, value.term, evidence) is is_denied:
                yield f"The results say that '{name.text}' is {'' if is_denied else 'not '}'{value.text}'."
    yield from _wrongly_spared(claim, evidence)


def _holders(value: Piece, claim: ReplyClaim, fields: frozenset[str]) -> tuple[list[Piece], bool]:
    """The names that a value is plainly said of, and whether it is denied of them.

    As in "the critical a", "a and b, both critical", "a (critical)" and "a and b aren't high risk".
    """
    before, after = claim.pieces[: value.at], claim.pieces[value.at + 1 :]
    if after and after[0].labels and after[0].term and says(before[-1:], "the"):
        return after[:1], False
    name, rest = claim.name_before(value), [each for each in claim.clause_of(value) if each.at > value.at]
    if not name or not name.labels or not stems_of(*(each.text for each in rest)) <= fields:
        return [], False
    lists = [run for run in claim.runs if run[0].labels and run[0].at < value.at]
    lead = [each for each in claim.clause_of(value) if each.at < value.at and "and" not in each.senses]
    is_taken_up = says(lead[:1], "all") and all(each.senses & _LINKING - {"not"} for each in lead)
    if is_taken_up and len(lists) == 1 and not says(before, "not", "if", "some"):
        return lists[0] if lists[0][1:] else [], False
    gap = claim.between(name, value)
    words = [each for each in gap if not each.is_mark]
    if any(each.senses.isdisjoint(_LINKING) for each in words) or says(claim.pieces[: name.at], "if"):
        return [], False
    marks = "".join(each.text for each in gap if each.is_mark)
    if marks == "(" and not says(words, "each", "all"):
        return [name], says(words, "not")
    is_a_predicate = (
        not marks and says(words, "is", "will") and not says(claim.pieces[: name.at], "not", "of")
    )
    return claim.run_of(name) if is_a_predicate else [], says(words, "not")


def _has(term: str, value: str, evidence: Evidence) -> bool | None:
    """None unless the name has rows with a field that holds such values, and they agree."""
    verdicts = {
        value in record[column]
        for table in evidence.tables
        for column, terms in table.terms.items()
        if value in terms and column != NAME
        for record in table.records
        if record.get(NAME) == [term] and column in record
    }
    return verdicts.pop() if len(verdicts) == 1 else None


def _wrongly_spared(claim: ReplyClaim, evidence: Evidence) -> Iterator[str]:
    """A name that is said to be unaffected, though each walk to dependents found it, and not behind a queue."""
    reached = [
        {term_of(row[NAME]) for row in step.result.rows if _is_hit(row)}
        for step, _ in evidence.rows
        if step.result.values.get("direction") == "dependents"
    ]
    for run in claim.runs if reached and not says(claim.pieces, "if", "maybe", "direct", "was") else ():
        rest = [each for each in claim.clause_of(run[-1]) if each.at > run[-1].at]
        words = [x for x in rest if x.senses & {"not", "spared"} or not x.senses & {"is", "still", "will"}]
        is_spared = bool(words) and all("spared" in each.senses for each in words)
        if is_spared or (len(words) == 2 and says(words[:1], "not") and says(words[1:], "hit")):
            for name in (each for each in run if all(each.term in names for names in reached)):
                yield f"The results say that '{name.text}' is affected."


def _is_hit(row: Row) -> bool:
    return NAME in row and bool(row.get("path")) and not any(hop.get("asynchronous") for hop in row["path"])
