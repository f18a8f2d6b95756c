"""Names and texts that a statement puts together, though the results pair each of them with something else."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from hopline.grounding.evidence import Evidence, column_pairs
from hopline.grounding.mentions import Mention, Sentence


def wrong_pairs(sentence: Sentence, evidence: Evidence) -> Iterator[str]:
    """For each two columns, a statement is read as turns: names from one, then from the other, and so on.

    A name belongs with the turn before or after its own. One that is left over may just be mentioned. But if both
    columns have one left over, or one stands in a list that otherwise fits, something has been swapped or added.
    """
    mentions = [*sentence.topic, *sentence.known]
    if len(mentions) < 2:
        return
    for table in evidence.tables:
        for left, right in column_pairs(table):
            sides = [each for each in mentions if each.term in left or each.term in right]
            turns = [list(turn) for _, turn in groupby(sides, key=lambda each: each.term in left)]
            if len(turns) > 1 and (pair := _misfit(turns, sentence, evidence)):
                yield f"No result has '{pair[0].written}' together with '{pair[1].written}'."


def _misfit(
    turns: list[list[Mention]], sentence: Sentence, evidence: Evidence
) -> tuple[Mention, Mention] | None:
    spare: list[list[Mention]] = [[], []]
    for at, turn in enumerate(turns):
        before, after = turns[at - 1] if at else [], turns[at + 1] if at + 1 < len(turns) else []
        loose = [
            one
            for one in turn
            if not any(evidence.are_linked(one.term, other.term) for other in (*before, *after))
            and not (one in sentence.known and sentence.is_denied(one))
        ]
        spare[at % 2] += loose
        for one in loose:
            if partner := _partner_of_its_list(one, loose, before, after, sentence, evidence):
                return partner, one
    pairs = ((one, other) for one in spare[0] for other in spare[1])
    return next((pair for pair in pairs if _are_put_together(*pair, sentence)), None)


def _partner_of_its_list(
    one: Mention,
    loose: list[Mention],
    before: list[Mention],
    after: list[Mention],
    sentence: Sentence,
    evidence: Evidence,
) -> Mention | None:
    """What the other items of its list go with, as the team does in "web-team owns a, b and c"."""
    if one not in sentence.known:
        return None
    run = sentence.run_of(one)
    fitting = [each for each in run.members if each not in loose]
    # What follows a list may be about its last item alone.
    candidates = [*before[-1:], *(after[:1] if fitting != run.members[-1:] else ())] if fitting else []
    return next(
        (
            other
            for other in candidates
            if all(evidence.are_linked(each.term, other.term) for each in fitting)
            and not run.start < other.start < run.end
            and other.term not in evidence.subjects
            and (other.labels or other.term in evidence.flags)
            and _are_put_together(other, one, sentence)
        ),
        None,
    )


def _are_put_together(one: Mention, other: Mention, sentence: Sentence) -> bool:
    if one not in sentence.known or other not in sentence.known:
        return one in sentence.known or other in sentence.known
    first, last = sorted((one, other), key=lambda each: each.start)
    are_listed = sentence.list_mark(first, last) == "and"
    return not (are_listed or sentence.is_denied(one, other))


def belong_together(sentence: Sentence, evidence: Evidence) -> bool:
    """Whether each name shares a record, a path or a column with another in the statement."""
    terms = sentence.terms | {mention.term for mention in sentence.topic}
    if not sentence.terms <= evidence.spellings.keys():
        return False

    def go_together(one: str, other: str) -> bool:
        columns = (column for table in evidence.tables for column in table.terms.values())
        return evidence.are_linked(one, other) or any({one, other} <= column for column in columns)

    return len(terms) < 2 or all(
        any(go_together(one, other) for other in terms - {one}) for one in sentence.terms
    )
