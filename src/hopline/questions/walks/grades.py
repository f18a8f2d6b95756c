"""Properties whose order isn't that of their text or number: SEV1 is above SEV3, and `high` above `low`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hopline.core.errors import Refusal
from hopline.core.results import Unresolved
from hopline.questions.explore.schema_words import Vocabulary
from hopline.questions.walks.asked_walk import AskedWalk
from hopline.questions.walks.property_tests import Test
from hopline.questions.walks.walk_plans import plan_for
from hopline.text.words import spaced
from hopline.tools.builtin.follow import FollowArguments, follow
from hopline.traversal.view import View

_GRADED = frozenset({"severity", "sev", "priority", "urgency", "criticality", "tier"})
_WORDS_FROM_THE_TOP = (
    *("blocker", "critical", "urgent", "highest", "high", "major", "medium", "moderate", "normal"),
    *("minor", "low", "lowest", "trivial", "info", "none"),
)
_NUMBERED = re.compile(r"(?i)(?:sev|severity|s|p|priority|t|tier)?[ _-]?([0-5])")
_BY_HEIGHT = ("higher than", "lower than", "above", "below")
_MOST_GRADES = 20


def by_grade(walk: AskedWalk, view: View, vocabulary: Vocabulary) -> AskedWalk | None:
    """ "The most severe" as a test for the top grade that any of them has, so that a tie is listed in full.

    Any other walk stays as it is. None where the order of the grades can't be told.
    """
    if any(_may_go_either_way(test, walk) for test in walk.tests):
        return None
    field = walk.branches[0].reading.property
    if not field or walk.figure not in ("max", "min") or not _is_graded(field):
        return walk
    rivals = (by_grade(each, view, vocabulary) for each in walk.rivals)
    walk = replace(walk, rivals=list(filter(None, rivals)))
    values = _values_reached(walk, field, view, vocabulary)
    if values is None or (ranks := _ranks(values)) is None:
        is_a_score = values and all(isinstance(each, int | float) for each in values)  # Such as CVSS.
        return walk if is_a_score else None
    if not values:
        return walk
    if walk.tally.top:
        is_sorted = sorted(values, key=str) == sorted(values, key=ranks.__getitem__)
        is_sorted &= all(_NUMBERED.fullmatch(str(each)) for each in values)
        figure, note = (
            "min" if walk.figure == "max" else "max",
            f" I took 1 to rank above 2 in {spaced(field)}.",
        )
        return replace(walk, figure=figure, note=note) if is_sorted else None
    rank = min(ranks.values()) if walk.figure == "max" else max(ranks.values())
    best = [each for each in values if ranks[each] == rank]
    test = Test(
        field, "eq", best[0] if len(best) == 1 else best, frozenset({len(walk.parse.terms)}), walk.ends
    )
    branches = tuple(replace(each, reading=replace(each.reading, property=None)) for each in walk.branches)
    end = "highest" if walk.figure == "max" else "lowest"
    note = f" I took that for the {end} {spaced(field)} that any of them has."
    return replace(walk, branches=branches, tests=[*walk.tests, test], figure=None, note=note)


def _is_graded(field: str) -> bool:
    return not _GRADED.isdisjoint(spaced(field).split())


def _may_go_either_way(test: Test, walk: AskedWalk) -> bool:
    """ "Severity higher than 2" may mean SEV1 or SEV3. "Greater than 2" is about the number."""
    is_by_height = any(walk.parse.terms.at(at).form in _BY_HEIGHT for at in test.places)
    return is_by_height and _is_graded(test.property) and bool(_NUMBERED.fullmatch(str(test.value)))


def _values_reached(walk: AskedWalk, field: str, view: View, vocabulary: Vocabulary) -> list[Any] | None:
    if (plan := plan_for(walk, view, vocabulary)) is None:
        return None
    plan = {key: value for key, value in plan.items() if key not in ("properties", "order_by")}
    plan |= {"aggregates": [{"op": "count"}], "group_by": field, "limit": _MOST_GRADES}
    try:
        result = follow(view, FollowArguments.model_validate(plan))
    except Unresolved:
        return []  # The walk itself will say which name is unknown.
    except Refusal:
        return None
    return [row[field] for row in result.rows if row[field] is not None]


def _ranks(values: Sequence[Any]) -> dict[Any, int] | None:
    """0 is the top. None unless all are numbered or all are known words."""
    words = [str(each).lower() for each in values]
    if all(word in _WORDS_FROM_THE_TOP for word in words):
        return {value: _WORDS_FROM_THE_TOP.index(word) for value, word in zip(values, words, strict=True)}
    numbers = {value: int(found[1]) for value in values if (found := _NUMBERED.fullmatch(str(value)))}
    return numbers if len(numbers) == len(values) else None
