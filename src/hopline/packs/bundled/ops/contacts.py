"""How to reach a person or a team."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from hopline.core.arrays import numbers
from hopline.core.values import shown
from hopline.engines.reader import Reader

_WAYS = ("email", "phone", "pager", "slack", "channel")


def ways_to_reach(reader: Reader, nodes: Sequence[int]) -> list[dict[str, Any]]:
    """For each node, those of its properties that say how to reach it."""
    found = reader.node_properties(numbers(nodes)) if nodes else []
    return [{way: shown(properties[way]) for way in _WAYS if way in properties} for properties in found]


def contacts(reader: Reader, nodes: Sequence[int]) -> list[dict[str, Any]]:
    """Each node's name, and the ways to reach it."""
    refs = reader.identify(numbers(nodes)) if nodes else []
    return [{"name": ref.name, **ways} for ref, ways in zip(refs, ways_to_reach(reader, nodes), strict=True)]


def with_contact(named: Mapping[str, Any]) -> str:
    """Such as `Ana Lima at ana@example.com`, or the name alone where the graph has no more."""
    way = next((named[way] for way in _WAYS if way in named and named[way] != named["name"]), None)
    return str(named["name"]) if way is None else f"{named['name']} at {way}"
