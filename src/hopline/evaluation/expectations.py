"""When what an agent gave is what a suite asked for."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hopline.core.names import fold
from hopline.core.results import Result, Row
from hopline.core.values import is_number, to_json
from hopline.evaluation.suite import Assertion
from hopline.knowledge.proposal_records import Proposal
from hopline.tools.catalogue import CYPHER


def has_phrase(text: str, phrase: Any) -> bool:
    """As whole words, whatever the letter case. 6 isn't in 16, 6.5 or T-6."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text) if str(phrase).isdecimal() else text
    words = r"[\s_-]+".join(map(re.escape, fold(str(phrase)).split()))
    pattern = rf"(?<!\w)(?<!\w-)(?<!\d\.){words}(?!\w|-\w|\.\d)"
    return bool(re.search(pattern, text.casefold()))


def entities_in(result: Result) -> Iterator[tuple[str, str]]:
    """The id and name of each entity that the rows are about. A Cypher row has them in its columns."""
    for row in result.rows:
        for cell in row.values() if result.tool == CYPHER else [row]:
            if isinstance(cell, str):
                yield cell, cell
            elif isinstance(cell, Mapping) and "id" in cell and "name" in cell:
                yield str(cell["id"]), str(cell["name"])


def means(text: str, node_id: str, name: str) -> bool:
    return text == node_id or fold(text) in (fold(name), fold(node_id.partition(":")[2]))


def follows(row: Row, stops: Sequence[str]) -> bool:
    """Whether the row's path visits these entities in order, from either end."""
    hops = row.get("path")
    if not isinstance(hops, list) or len(hops) != len(stops) - 1:
        return False

    def joins(hop: Row, *ends: str) -> bool:
        return all(
            any(means(end, hop[f"{side}_id"], hop[side]) for side in ("source", "target")) for end in ends
        )

    return any(all(map(joins, each, stops, stops[1:])) for each in (hops, hops[::-1]))


def asserts(proposal: Proposal, wanted: Assertion) -> bool:
    qualifiers = to_json(proposal.qualifiers)
    return (
        (proposal.change, fold(proposal.relation)) == (wanted.change, fold(wanted.relation))
        and means(wanted.subject, proposal.subject.id, proposal.subject.name)
        and means(wanted.object, proposal.object.id, proposal.object.name)
        and all(same_value(qualifiers.get(name), value) for name, value in wanted.qualifiers.items())
    )


def same_value(given: Any, wanted: Any) -> bool:
    if is_number(given) and is_number(wanted):
        return math.isclose(given, wanted, rel_tol=1e-9)
    if isinstance(given, list) and isinstance(wanted, list):
        return len(given) == len(wanted) and all(any(same_value(a, b) for a in given) for b in wanted)
    if isinstance(given, Mapping) and isinstance(wanted, str) and "name" in given:
        return means(wanted, str(given.get("id", "")), str(given["name"]))
    return bool(given == wanted)
