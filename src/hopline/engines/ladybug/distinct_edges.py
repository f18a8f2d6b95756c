"""In openCypher, one MATCH never uses an edge twice. Ladybug's may, so it is told not to."""

from __future__ import annotations

from collections.abc import Iterator

from hopline.cypher.outline import Edit, MatchClause, Outline, PatternHop

_OWN_MODES = ("ALL", "SHORTEST", "WSHORTEST", "TRAIL", "ACYCLIC")


def distinct_edge_edits(outline: Outline) -> Iterator[Edit]:
    for hop in (each for each in outline.hops if each.repeats):
        tokens = outline.tokens_within(hop.start, hop.end)
        star = next((at for at, token in enumerate(tokens) if token.key == "*"), None)
        if star is not None and tokens[star + 1].key not in _OWN_MODES:
            yield Edit(tokens[star].end, tokens[star].end, " TRAIL ")
    # The names given to edges would show in `RETURN *`.
    for clause in outline.matches if not outline.projects_all else ():
        yield from _edges_kept_apart(clause, outline)


def _edges_kept_apart(clause: MatchClause, outline: Outline) -> Iterator[Edit]:
    pairs = [pair for pair in clause.hops_that_may_coincide() if not any(hop.repeats for hop in pair)]
    if not pairs:
        return
    names = {}
    for hop in dict.fromkeys(hop for pair in pairs for hop in pair):
        names[hop], naming = _named(hop, outline)
        yield from naming
    tests = " AND ".join(f"id({names[one]}) <> id({names[other]})" for one, other in pairs)
    if clause.condition is None:
        yield Edit(clause.end, clause.end, f" WHERE {tests} ")
    else:
        yield Edit(clause.condition, clause.condition, f" {tests} AND (")
        yield Edit(clause.end, clause.end, ") ")


def _named(hop: PatternHop, outline: Outline) -> tuple[str, list[Edit]]:
    """The edge's variable, and the edit that gives it one if it has none."""
    tokens = outline.tokens_within(hop.start, hop.end)
    dash, *rest = tokens[1:] if tokens[0].key == "<" else tokens
    name = f"__edge{hop.start}"
    if rest[0].key != "[":
        return name, [Edit(dash.end, dash.end, f"[{name}]")]
    if rest[1].is_name:
        return outline.source[rest[1].start : rest[1].end], []
    return name, [Edit(rest[0].end, rest[0].end, name)]
