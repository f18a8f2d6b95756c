"""Names and texts that a statement puts together, though the results pair each of them with something else."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, combinations, groupby, pairwise, product

from hopline.grounding.evidence import Evidence
from hopline.grounding.reply_claims import Piece, ReplyClaim

_FAR_APART = 7


def wrong_pairs(claim: ReplyClaim, evidence: Evidence) -> Iterator[str]:
    """For each two columns, a statement is read as turns: names from one, then from the other, and so on.

    A name belongs with the turn before or after its own. One that is left over may just be mentioned. But if both
    columns have one left over, or one stands in a list that otherwise fits, something has been swapped or added.
    """
    names = [*claim.topic, *claim.names]
    for one, other in _attached(claim):
        has_its_like = any(
            evidence.are_alike(other.term, each) for each in evidence.links[one.term] - {one.term}
        )
        if has_its_like and one.term != other.term and not evidence.are_linked(one.term, other.term):
            yield f"No result has '{one.text}' together with '{other.text}'."
    for table in evidence.tables if len(names) > 1 else ():
        for left, right in combinations(table.terms.values(), 2):
            sides = [each for each in names if each.term in left or each.term in right]
            turns = [list(turn) for _, turn in groupby(sides, key=lambda each: each.term in left)]
            if not (turns[1:] and left.isdisjoint(right)):
                continue
            for one, other in chain(_misfits(turns, claim, evidence), _crossed(turns, evidence)):
                if _are_put_together(one, other, claim):
                    yield f"No result has '{one.text}' together with '{other.text}'."


def _attached(claim: ReplyClaim) -> Iterator[tuple[Piece, Piece]]:
    """Names that the layout gives to another: all of a bracket after it, or of a cell in its row."""
    for run in claim.runs:
        before = claim.pieces[: run[0].at][::-1]
        if (
            not all(each in run or each.senses & {"and"} for each in claim.clause_of(run[0]))
            or len(before) < 2
        ):
            continue
        if before[0].text == "(" and before[1].term:
            yield from ((before[1], each) for each in run)
        elif claim.passage.cells and run is not claim.runs[0] and len(claim.runs[0]) == 1:
            yield from ((claim.names[0], each) for each in run if each.labels)


def _misfits(
    turns: list[list[Piece]], claim: ReplyClaim, evidence: Evidence
) -> Iterator[tuple[Piece, Piece]]:
    spare: tuple[list[Piece], list[Piece]] = [], []
    for at, (before, turn, after) in enumerate(zip([[], *turns], turns, [*turns[1:], []], strict=False)):
        loose = [
            one for one in turn if not any(evidence.are_linked(one.term, x.term) for x in before + after)
        ]
        spare[at % 2].extend(loose)
        for one in loose:
            run = claim.run_of(one)
            fitting = [each for each in run if each not in loose]
            # What follows a list may be about its last item alone.
            for other in (*before[-1:], *(after[:1] if fitting != run[-1:] else ())) if fitting else ():
                is_an_aside = other in claim.names and run[0].at < other.at < run[-1].at
                is_said_of_all = all(evidence.are_linked(each.term, other.term) for each in fitting)
                is_a_fact = other.term not in evidence.subjects or len(evidence.subjects) > 1
                # "London area" is more than the city.
                is_whole = (
                    other.labels or other.term in evidence.flags or other in claim.clause_of(other)[-1:]
                )
                if is_said_of_all and is_a_fact and is_whole and not is_an_aside:
                    yield other, one
    yield from product(*spare)


def _crossed(turns: list[list[Piece]], evidence: Evidence) -> Iterator[tuple[Piece, Piece]]:
    """In "a has x; b has y" each clause is a pair, so x can't be made to fit by the b that follows it."""
    pairs = list(zip(turns[::2], turns[1::2], strict=False))
    clauses = [clause for first, second in pairs for clause in {each.clause for each in first + second}]
    is_parallel = 2 * len(pairs) == len(turns) > 2 and len(clauses) == len(set(clauses)) == len(pairs)
    for first, second in pairs if is_parallel else ():
        for turn, facing in ((first, second), (second, first)):
            loose = (x for x in turn if not any(evidence.are_linked(x.term, y.term) for y in facing))
            yield from ((each, facing[0]) for each in loose)


def _are_put_together(one: Piece, other: Piece, claim: ReplyClaim) -> bool:
    own = sorted((each for each in (one, other) if each in claim.names), key=lambda each: each.at)
    if not own or claim.is_denied(own[0], own[-1]) or claim.joint(own[0], own[-1]) == "and":
        return False
    gap = claim.between(own[0], own[-1])
    # A bracket is about what stands before it.
    if next((each.text for each in gap if each.text in ("(", ")")), "") == ")":
        return False
    # So it may be about a name that was translated, as in "Dubái (DXB)".
    heads = (a for a, b in pairwise(gap) if b.text == "(" and b.clause == own[-1].clause)
    if any(each.is_word and each.text.istitle() for each in heads):
        return False
    # Another subject may begin long after a comma, with "and" and a name of its own, or after "; " or ", and".
    if sum(each.is_word for each in gap) > _FAR_APART and any(each.text == "," for each in gap):
        return False
    if any("and" in x.senses and y.labels and len(claim.run_of(y)) == 1 for x, y in pairwise(gap)):
        return False
    return not any(
        x.text == ";" or (x.text == "," and "and" in y.senses) for x, y in pairwise([*gap, own[-1]])
    )


def belong_together(claim: ReplyClaim, evidence: Evidence) -> bool:
    """Whether each name shares a record, a path or a list with another in the statement."""
    terms = claim.terms | {name.term for name in claim.topic}
    columns = [column for table in evidence.tables for column in table.terms.values()]
    pairs = (
        {one, other}
        for one, other in combinations(terms, 2)
        if evidence.are_linked(one, other) or any({one, other} <= column for column in columns)
    )
    return claim.terms <= (set().union(*pairs) if len(terms) > 1 else evidence.spellings.keys())
