"""Names the mistake where a reader gives something that isn't a node or an edge."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Iterator, Mapping

from hopline.core.batches import Edge, End, Node, Origin
from hopline.core.errors import HoplineError


def checked_facts(facts: Iterable[Node | Edge], format_name: str) -> Iterator[Node | Edge]:
    def require(given: object, kind: type, rule: str) -> None:
        if not isinstance(given, kind):
            raise HoplineError(f"The {format_name} reader gave {reprlib.repr(given)}, but {rule}.")

    for fact in facts:
        if isinstance(fact, Node):
            require(fact.label, str, "a label must be text")
            require(fact.key, str, "a key must be text")
        else:
            require(fact, Edge, "a fact must be a Node or an Edge")
            require(fact.type, str, "an edge's type must be text")
            for end in (fact.source, fact.target):
                require(end, End, "each end of an edge must be an End(label, key)")
                require(end.label or "", str, "a label must be text")
                require(end.key, str, "a key must be text")
            if fact.origin is not None:
                require(fact.origin, Origin, "an edge's origin must come from file.origin(line)")
        require(fact.properties, Mapping, "properties must be a dict")
        yield fact
