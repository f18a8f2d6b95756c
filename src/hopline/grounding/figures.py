"""Decides what each figure of a reply is said to be, and then whether it is that.

The names and words beside a figure point to its slots: that row's values, or the field or total that the words name.
A figure that fills none of them is wrong, unless the reply gives their value too, or says that it is worked out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import takewhile
from typing import Literal

from hopline.grounding.arithmetic import worked_out
from hopline.grounding.evidence import HOPS, Evidence, stems_of, terms_in
from hopline.grounding.quantities import DIRECT, Quantity, quantities_in
from hopline.grounding.reply_claims import ARROW, Piece, ReplyClaim, says
from hopline.text.small_words import SECONDS_IN

Support = Literal["tied", "possible", "wrong"]
"""A `possible` figure is somewhere in the results, but nothing says that it is the one meant."""

# Up to this, a number that is spelt out may count anything: "for two reasons".
_BY_EYE = 3
_OF_A_PART = ("some", "except", "direct", "indirect", "via", "top", "more", "most", "least", "about")


class FigureSearch:
    def __init__(self, claims: Sequence[ReplyClaim], evidence: Evidence, rendered: Iterable[float]) -> None:
        self._claims, self._evidence = claims, evidence
        self.quantities = [*quantities_in(evidence), *(Quantity(value, "rendered") for value in rendered)]
        found = {piece: claim for claim in claims for piece in claim.figures}
        self.words = {piece: self._words_beside(piece, claim) for piece, claim in found.items()}
        self.sources = {
            piece: [x for x in self.quantities if x.fits(piece, claim)] for piece, claim in found.items()
        }
        """The quantities that each figure can be."""
        self.support = {piece: self._support(piece, claim) for piece, claim in found.items()}

    def wrong_figures(self, claim: ReplyClaim, *, must_be_tied: bool) -> Iterator[str]:
        for piece in claim.figures:
            if self.support[piece] == "wrong" or (must_be_tied and self.support[piece] != "tied"):
                yield f"The results don't give {piece.text} in “{claim.excerpt}”."
            changes = [x.number for x in self.sources[piece] if x.origin == "field" and "chang" in x.words]
            verbs = [each for each in claim.clause_of(piece) if each.at < piece.at][-3:]
            if changes and says(verbs, "up" if changes[0] < 0 else "down"):
                yield f"The change of {piece.text} is in the other direction."

    def _support(self, piece: Piece, claim: ReplyClaim) -> Support:
        self._evidence.view.deadline.check()
        figure, sources, slots = piece.value, self.sources[piece], self._slots(piece, claim)
        if self._is_misplaced(piece, claim) and sum(self._is_misplaced(x, claim) for x in claim.figures) > 1:
            return "wrong"
        if any(each in slots or self._is_pointed_to(each, slots, piece, claim) for each in sources):
            return "tied" if self._holds_for_each(piece, claim) else "wrong"
        clause = claim.label_of(piece) + claim.clause_of(piece)
        is_worked = says(clause, "worked", "more", "less", "up", "down") or figure.is_percent
        is_worked = is_worked or bool(figure.unit and not any(each.unit for each in slots))
        results = worked_out(piece, claim, self._claims, self.sources, self.quantities, self._evidence)
        is_a_result = any(each.fits(piece, claim) for each in results)
        if is_a_result and (is_worked or (piece.is_large and not slots)):
            return "tied"
        if _is_close(piece, claim):
            sources = [each for each in sources if _is_about(each, piece, claim) is not False]
        if self._just_misses_the_total(piece, claim, sources) or self._misquotes(piece, claim):
            return "wrong"
        if slots and not self._are_given(slots, piece, claim):
            gives_way = all(self._gives_way(each, sources, self.words[piece]) for each in slots)
            is_counted_by_eye = figure.written.isalpha() and any(each.labels for each in claim.names)
            has_a_field = any(each.origin == "field" for each in self.sources[piece])
            is_a_gap = piece.is_large and not has_a_field
            return "possible" if gives_way or (is_a_result and (is_counted_by_eye or is_a_gap)) else "wrong"
        if any(
            x.origin == "total" or x.is_summary or (piece.is_large and x.origin != "given") for x in sources
        ):
            return "tied"
        if sources or is_a_result:
            return "possible"
        if figure.is_round and says(clause, "about", "than"):
            # A threshold within the range of the results, as in "all are over 500".
            highest = max(each.number for each in self.quantities)
            return "possible" if highest >= figure.amounts[0].value else "wrong"
        return "possible" if figure.written.isalpha() and figure.amounts[0].value <= _BY_EYE else "wrong"

    def is_only_near(self, piece: Piece, claim: ReplyClaim) -> bool:
        """As 12,000 is to 12,611, with no "about" that we know of."""
        sources, is_hedged = self.sources[piece], says(claim.clause_of(piece), "about", "over", "under")
        is_rounded = any(x.is_rounded_from(each.number) for each in sources for x in piece.value.amounts)
        return piece.value.is_round and bool(sources) and not (is_rounded or is_hedged or piece.value.unit)

    def _just_misses_the_total(self, piece: Piece, claim: ReplyClaim, sources: list[Quantity]) -> bool:
        """A reply's first figure that is one off a total which it never gives, and counts no part that it names."""
        stated = [(figure, each) for each in self._claims for figure in each.figures]
        totals = [each for each in self.quantities if each.origin == "total" and each.number > _BY_EYE + 1]
        is_one_off = any(piece.value.equals(each.number + by) for each in totals for by in (1, -1))
        if piece is not stated[0][0] or piece.value.unit or not is_one_off:
            return False
        said = stems_of(*(each.text for each in claim.clause_of(piece))) - self._evidence.nouns
        lists = (names for each in self._claims for names in (len(each.items), *map(len, each.runs)))
        return not (
            any(total.fits(*each) for total in totals for each in stated)
            or says(claim.pieces, *_OF_A_PART)
            or any(map(piece.value.equals, lists))
            or any(x.words & said or x.is_summary or _is_about(x, piece, claim) for x in sources)
            or any(each.origin == "given" for each in sources)
        )

    def _is_misplaced(self, piece: Piece, claim: ReplyClaim) -> bool:
        """Whether it stands by one name, though it can only be the value of another name in the statement."""
        sources = self.sources[piece]
        return (
            piece.is_large
            and any(each.is_named_in(claim) for each in sources)
            and all(each.is_of_a_row and _is_about(each, piece, claim) is False for each in sources)
            and not says(claim.clause_of(piece), "worked", "more", "less", "not", "about", "over", "under")
        )

    def _misquotes(self, piece: Piece, claim: ReplyClaim) -> bool:
        """Whether it is the figure in another row's text, or its own row's text has another before the same word."""
        sources, following = self.sources[piece], claim.pieces[piece.at + 1 :][:1]
        if sources and all(x.origin == "given" and _is_about(x, piece, claim) is False for x in sources):
            return True
        words = stems_of(*(each.text for each in following if each.is_word and not each.senses))
        words -= self._evidence.words
        quoted = [x for x in self.quantities if x.origin == "given" and x.record and x.words & words]
        quoted = [x for x in quoted if _is_about(x, piece, claim) or (x.table and not x.table.records[1:])]
        return bool(quoted) and not any(x.fits(figure, claim) for x in quoted for figure in claim.figures)

    def _gives_way(self, slot: Quantity, sources: list[Quantity], words: frozenset[str]) -> bool:
        """Whether a slot that only a label points to, or one word of its several, yields to a value that is there."""
        if slot.origin == "field":
            is_partly_named = 0 < 2 * len(slot.words & words) < len(slot.words)
            return is_partly_named and any(each.origin == "field" for each in sources)
        held = (each for each in sources if each.origin != "sum" and each.column != HOPS)
        has_a_rival = any(each.origin in ("field", "total") or each.words & words for each in held)
        return has_a_rival and slot.words <= self._evidence.nouns

    def _slots(self, piece: Piece, claim: ReplyClaim) -> list[Quantity]:
        words, is_close, nouns = self.words[piece], _is_close(piece, claim), self._evidence.nouns
        if says(claim.pieces[: piece.at][-1:], "top"):
            return []
        alike = [x for x in self.quantities if isinstance(x.value, datetime) == bool(piece.value.moments)]
        alike = [x for x in alike if x.origin != "total" or _is_about(x, piece, claim) is not False]
        own = [
            x for x in alike if x.origin == "field" and x.is_named_in(claim) and _is_about(x, piece, claim)
        ]
        own = [each for each in own if is_close or each.column != HOPS]
        named = [each for each in own if each.words & words]
        if not (named and is_close):
            named += (x for x in alike if x.words & words and (x.origin == "total" or x.is_summary))
            named += (x for x in alike if x.words & words and not x.is_vague and x.words - nouns <= words)
        if not named:
            return [each for each in own if each.column != HOPS and is_close]
        # A label says least: "7 critical services" are the critical ones, and "13 direct dependents" the direct ones.
        ranks = {
            x: (x.words & words >= DIRECT, len(x.words & words - nouns), x.origin != "count") for x in named
        }
        best = max(ranks.values())
        return [x for x in named if ranks[x] == best] + [x for x in own if x.column in ("count", "n")]

    def _is_pointed_to(
        self, source: Quantity, slots: list[Quantity], piece: Piece, claim: ReplyClaim
    ) -> bool:
        """Whether a quantity that is no slot is plainly meant all the same."""
        words = self.words[piece]
        is_a_whole = any(claim.whole_after(each) is piece for each in claim.pieces[: piece.at][-3:])
        is_of_all = source.origin == "total" or (source.origin == "sum" and not source.record)
        if is_a_whole and (is_of_all or (source.is_of_a_row and _is_about(source, piece, claim))):
            return True
        if source.origin == "given":
            beside = claim.pieces[max(0, piece.at - 1) : piece.at + 2]
            return bool(source.words & stems_of(*(each.text for each in beside)))
        if source.origin == "total":
            is_its_own = not words and _is_about(source, piece, claim) is True
            return is_its_own or any(len(run) == source.number for run in claim.runs if run[1:])
        if source.is_of_a_row and source.words & words and source.is_named_within(claim):
            return True
        if source.column == HOPS:
            is_on_a_route = says(claim.pieces, "via") or any(ARROW.fullmatch(x.text) for x in claim.pieces)
            is_meant = source.is_named_in(claim) if is_on_a_route else _is_about(source, piece, claim)
            return bool(is_meant) and words <= source.words
        if source.origin == "count" and source.record and (words & source.words or not (words and slots)):
            said = stems_of(*(each.text for each in claim.clause_of(piece))) | words & DIRECT
            is_about = _is_about(source, piece, claim)
            is_named = is_about is None and source.words & said - self._evidence.nouns
            rows = [each for each in slots if each.is_of_a_row]
            has_a_field = len({id(x.record) for x in rows}) == 1 and all(
                x.words & words or not words for x in rows
            )
            return bool(is_about or is_named) and not has_a_field
        return source.origin == "rendered"

    def _are_given(self, slots: list[Quantity], piece: Piece, claim: ReplyClaim) -> bool:
        """As in "Elena has 389, and the next has 140", or "8 services, of which 5 services are further out"."""
        said = [(each, other) for other in self._claims for each in other.figures if each is not piece]
        if claim.names and any(each.is_of_a_row for each in slots):
            gap = [] if claim.passage.cells else claim.between(claim.name_before(piece) or piece, piece)
            said = [(each, claim) for each in gap if each.figure]
        return any(slot.fits(*each) for slot in slots for each in said)

    def _holds_for_each(self, piece: Piece, claim: ReplyClaim) -> bool:
        """In "a, b and c have 4 each", all three must."""
        runs = [claim.sharing(run[-1]) for run in claim.runs if run[1:] and 0 < piece.at - run[-1].at < 5]
        fields = [each for each in self.sources[piece] if each.is_of_a_row]
        having = terms_in(x for each in fields for cell in (each.record or {}).values() for x in cell)
        is_said_of_all = runs and fields and says(claim.clause_of(piece), "each")
        return not is_said_of_all or all(name.term in having for name in runs[-1])

    def _words_beside(self, piece: Piece, claim: ReplyClaim) -> frozenset[str]:
        """The results' own words among the next few, and the one before it or those of its label."""
        clause = claim.clause_of(piece)
        place = clause.index(piece)
        following = [each for each in clause if each.at > (claim.whole_after(piece) or piece).at][:4]
        after = list(takewhile(lambda x: not (x.figure or x.senses & {"one", "and"}), following))
        if after and any(each.figure for each in claim.pieces[after[-1].at + 1 :][:1]):
            after.pop()
        before = clause[:place][-1:] or claim.label_of(piece)[-3:]
        words = self._evidence.words_like(x.text for x in before + after[:3] if x.is_word)
        words |= stems_of(HOPS) if says(after[:1], "hop") else set()
        words |= stems_of(*(x.term for x in after if x.term and not x.labels))
        if says(before + clause[place:], "direct") and not says(clause, "indirect"):
            words |= DIRECT
        return words | stems_of(*(name for name, unit in SECONDS_IN.items() if unit == piece.value.unit))


def _is_close(piece: Piece, claim: ReplyClaim) -> bool:
    """Whether a figure is in a table's row, or is the first after a name and only a few words from it."""
    name = claim.name_before(piece)
    gap = claim.between(name, piece) if name else []
    words = [each for each in gap if each.is_word and not each.senses & {"is", "the", "of"}]
    is_near = len(words) < 4 and not any(each.text == ";" or each.figure for each in gap)
    return bool(claim.passage.cells or (name and is_near))


def _is_about(quantity: Quantity, piece: Piece, claim: ReplyClaim) -> bool | None:
    """Whether the names nearest to a figure are those of the quantity's record. None if they don't say."""
    table, record, verdicts = quantity.table, quantity.record or {}, []
    for column, terms in table.terms.items() if table and record and table.records[1:] else ():
        near = {name.term for name in _nearest(piece, claim, terms)}
        is_own = not near.isdisjoint(record.get(column, ()))
        if is_own and table and len(terms) == len(table.columns[column]):
            return True
        verdicts += [is_own] if near and (len(terms) > 1 or not is_own) else []
    return all(verdicts) if verdicts else None


def _is_left_behind(name: Piece, piece: Piece, claim: ReplyClaim) -> bool:
    """As B is in "all but B have 5" and "A has more than B, at 5"."""
    lead = claim.pieces[: claim.run_of(name)[0].at][-1:]
    return says(lead, "except") or (
        says(lead, "rival") and any(x.text == "," for x in claim.between(name, piece)[:1])
    )


def _nearest(piece: Piece, claim: ReplyClaim, terms: set[str]) -> list[Piece]:
    """The names from one column that a figure may be about."""
    named = [x for x in claim.names if x.term in terms and not _is_left_behind(x, piece, claim)]
    if not named:
        has_a_subject = any(name.at < piece.at and name.labels for name in claim.names)
        earlier = [name for name in claim.earlier if name.term in terms and not has_a_subject]
        return [name for name in claim.topic if name.term in terms] or (earlier if len(earlier) == 1 else [])
    before = [name for name in named if name.at < piece.at][-1:]
    after = [name for name in named if name.at > piece.at][:1]
    gap = claim.between(piece, after[0]) if after else []
    if any(x.text in ",;)" or x.figure for x in gap) or says(gap, "and") or (before and claim.passage.cells):
        after = []
    is_its_bracket = before and claim.clause_of(piece) == [piece] and claim.pieces[piece.at - 1].text == "("
    if before and says(claim.pieces[: before[0].at], "than", "equal") and not is_its_bracket:
        before += named[:1]
    return [each for name in before + after for each in claim.sharing(name)]
