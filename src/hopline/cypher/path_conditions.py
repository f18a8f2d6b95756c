"""The conditions that a MATCH puts on a shortest path, and which of them can be tested one step at a time."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from hopline.cypher.outline import ElementKind, Outline, PatternHop
from hopline.cypher.tokens import Token

_STEPS: dict[str, ElementKind] = {"NODES": "node", "RELATIONSHIPS": "edge", "RELS": "edge"}
_NESTING = {"(": 1, "[": 1, "{": 1, "CASE": 1, ")": -1, "]": -1, "}": -1, "END": -1}


class StepTest(NamedTuple):
    """`all(x IN nodes(p) WHERE test)`, or the same with `none` or `relationships`."""

    kind: ElementKind
    is_negated: bool
    tokens: list[Token]
    uses: set[Token]
    """Where the test has `x`."""


def conditions_on_shortest_paths(outline: Outline) -> Iterator[tuple[PatternHop, list[StepTest | None]]]:
    """Each search's hop, with the parts of its WHERE that name its path. A part that is no `StepTest` is None."""
    for clause in outline.matches:
        for path in clause.paths:
            if path.is_shortest and path.hops and clause.condition is not None:
                parts = _conjuncts(outline.tokens_within(clause.condition, clause.end))
                about_it = [
                    part for part in parts if any(x.value == path.name for x in _variables(part, outline))
                ]
                yield path.hops[0], [_step_test(part, outline) for part in about_it]


def _conjuncts(tokens: list[Token]) -> list[list[Token]]:
    parts, depth = [list[Token]()], 0
    for token in tokens:
        depth += _NESTING.get(token.key, 0)
        if not depth and token.key in ("OR", "XOR"):
            return [tokens]
        if not depth and token.key == "AND":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _variables(tokens: list[Token], outline: Outline) -> set[Token]:
    keys_and_labels = {token for before, token in pairwise(tokens) if before.key in (".", ":")}
    return set(tokens).intersection(outline.names) - keys_and_labels


def _step_test(part: list[Token], outline: Outline) -> StepTest | None:
    match [token.key for token in part]:
        case ["ALL" | "NONE" as word, "(", _, "IN", steps, "(", _, ")", "WHERE", *_, ")"] if steps in _STEPS:
            test = part[9:-1]
            uses = _variables(test, outline)
            is_one_call = min(accumulate(_NESTING.get(token.key, 0) for token in test), default=-1) >= 0
            # Inside its search, Ladybug takes no parameter and no other variable.
            stands_alone = all(use.value == part[2].value for use in uses) and set(test).isdisjoint(
                outline.parameters
            )
            if is_one_call and stands_alone:
                return StepTest(_STEPS[steps], word == "NONE", test, uses)
    return None
