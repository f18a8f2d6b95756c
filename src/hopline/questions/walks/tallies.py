"""Words that ask for a figure for each of a kind of thing: "per team", "top 5 by", "more than 3 owners"."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from hopline.questions.explore.schema_words import PART, Vocabulary
from hopline.questions.language.terms import Terms
from hopline.questions.walks.property_tests import comparison_at, is_how_many_to_list


class Tally(NamedTuple):
    places: frozenset[int] = frozenset()
    """The terms that say it, other than the one that is `per`."""
    top: int | None = None
    per: int | None = None
    """The place of the label or the property that makes the groups."""
    having: tuple[str, int] | None = None
    """A test of each group's count."""


def tally_in(terms: Terms, taken: Collection[int], vocabulary: Vocabulary) -> Tally | None:
    """None where some number is neither part of it nor `taken` by a test of a property."""
    tally = Tally(per=group_in(terms, vocabulary))
    for at in sorted(set(terms.places("number")).difference(taken)):
        op, places = comparison_at(terms, at)
        if is_how_many_to_list(terms, at) and not tally.top and terms[at].number >= 1:
            tally = tally._replace(top=int(terms[at].number))
        elif terms.at(at + 1).meaningful and not tally.having and not terms.places("name"):
            tally = tally._replace(having=(op, int(terms[at].number)))
            places |= {at - 1} if terms.at(at - 1).means("only") else set()
        else:
            return None
        tally = tally._replace(places=tally.places | places)
    return tally


def group_in(terms: Terms, vocabulary: Vocabulary) -> int | None:
    """The place of "team" in "services per team", "in each team" and "count them by team"."""
    is_counted = any(term.means("count", "mean", "sum") for term in terms)
    for at, term in enumerate(terms):
        before = terms.at(at - 1).form
        is_by = before == "by" and is_counted and not any(each.means("max", "min", "most") for each in terms)
        if term.meaningful and (before == "per" or (before in ("each", "every") and is_counted) or is_by):
            fits = [*vocabulary.labels(term).values(), *vocabulary.properties(term).values()]
            if max(fits, default=0) >= PART:
                return at
    return None
