"""What openCypher says of a named path, where Ladybug would silently take it to mean something else."""

from __future__ import annotations

from collections.abc import Iterator

from hopline.cypher.outline import Edit, Outline, PathPattern
from hopline.cypher.path_conditions import StepTest, conditions_on_shortest_paths


def path_edits(outline: Outline) -> Iterator[Edit]:
    yield from _conditions_into_searches(outline)
    for clause in (each for each in outline.matches if each.is_optional):
        for path in (each for each in clause.paths if each.name and each.hops):
            yield from _tests_for_null(path, clause.end, outline)


def _conditions_into_searches(outline: Outline) -> Iterator[Edit]:
    """Ladybug would find the shortest path of all, and then drop it if it failed a condition."""
    for hop, conditions in conditions_on_shortest_paths(outline):
        tokens = outline.tokens_within(hop.start, hop.end)
        after_range = next((token for token in tokens if token.key in ("{", "]")), None)
        if hop.repeats and after_range and any(conditions):
            tests = " AND ".join(_written(test, outline) for test in conditions if test)
            yield Edit(after_range.start, after_range.start, f" (__edge, __node | WHERE {tests}) ")


def _written(test: StepTest, outline: Outline) -> str:
    pieces, at = [], test.tokens[0].start
    for use in sorted(test.uses, key=lambda token: token.start):
        pieces += [outline.source[at : use.start], f"__{test.kind}"]
        at = use.end
    pieces.append(outline.source[at : test.tokens[-1].end])
    return f"{'NOT ' if test.is_negated else ''}({''.join(pieces)})"


def _tests_for_null(path: PathPattern, matched_at: int, outline: Outline) -> Iterator[Edit]:
    """Where an OPTIONAL MATCH finds nothing, Ladybug's path isn't null. Its length or its first edge is."""
    repeats = any(hop.repeats for hop in path.hops)
    keys = [token.key for token in outline.tokens]
    for at, token in enumerate(outline.tokens):
        if token.is_name and token.value == path.name and token.start >= matched_at and keys[at - 1] != ".":
            is_counted = keys[at - 2 : at] == ["COUNT", "("] and keys[at + 1] == ")"
            if is_counted or keys[at + 1] == "IS":
                name = outline.source[token.start : token.end]
                part = f"length({name})" if repeats else f"label(list_extract(rels({name}), 1))"
                yield Edit(token.start, token.end, part)
