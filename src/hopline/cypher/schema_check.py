"""Checks a query's labels, types, properties and arrows against the shape of the graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from hopline.core.batches import KEY, NAME, OWN_COLUMNS, RESERVED_LABEL_PREFIX
from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.phrases import listed
from hopline.core.schema import KindSummary, Schema, Triple
from hopline.cypher.outline import Edit, Element, LabelUse, Outline, PatternHop, PropertyUse
from hopline.cypher.tokens import QueryFault

_MOST_LISTED = 6
_Names = frozenset[str]


class SchemaCheck:
    """One query against one schema. `run` raises `QueryFault`, or fills in the other members."""

    def __init__(self, schema: Schema | Iterable[Sequence[str]]) -> None:
        self.edits: list[Edit] = []
        self.repairs: list[str] = []
        self.doubts: list[str] = []
        """What would have been a fault or a repair, were the schema not a sample."""
        self._knows_properties = isinstance(schema, Schema)
        self._schema = schema if isinstance(schema, Schema) else _of_triples(schema)
        self._joins = cache(self._find_join)
        self._properties = cache(self._find_properties)

    def run(self, outline: Outline) -> None:
        for label in outline.labels:
            self._check_label(label)
        for hop in outline.hops:
            self._check_hop(hop)
        if self._knows_properties:
            for use in outline.properties:
                self._check_property(use)

    def _check_label(self, use: LabelUse) -> None:
        labels, types, name = self._schema.labels, self._schema.types, use.token.value
        known: Collection[str] = {"node": labels, "edge": types, None: [*labels, *types]}[use.kind]
        if name in known or name.startswith(RESERVED_LABEL_PREFIX):
            return
        if name in types:
            advice = "It is a relationship type, so it goes in square brackets."
        elif name in labels:
            advice = "It is a label, so it goes in parentheses."
        else:
            advice = did_you_mean(name, known)
        what = "relationship type" if use.kind == "edge" else "label"
        raise QueryFault(f"The graph has no {what} {name[:100]}. {advice}", use.token.start)

    def _check_property(self, use: PropertyUse) -> None:
        element, name = use.element, use.token.value
        known = self._properties(element.kind, frozenset(element.names))
        if name in known or name in OWN_COLUMNS or _is_reserved(element):
            return
        owner = " or ".join(sorted(element.names)) + " " if element.names else ""
        problem = (
            f"No {owner}{'node' if element.kind == 'node' else 'relationship'} has the property {name[:100]}."
        )
        if self._schema.complete:
            advice = f"{self._instead_of(use, known)} {self._holders(name)}".rstrip()
            raise QueryFault(f"{problem} {advice}", use.token.start)
        if len(self.doubts) < _MOST_LISTED:
            self._doubt(f"{problem} {self._instead_of(use, known)}")

    def _instead_of(self, use: PropertyUse, known: set[str]) -> str:
        shapes = (shape for label, shape in self._schema.labels.items() if _admits(use.element.names, label))
        captions = known.intersection(shape.caption for shape in shapes)
        if use.token.value == NAME and use.element.kind == "node" and captions:
            return f"Use {listed(sorted(captions), joiner='or')}."
        if use.token.value in ("id", "key") and use.element.kind == "node":
            return f"{did_you_mean(use.token.value, known)} Where Hopline loaded a node, its key is {KEY}."
        return did_you_mean(use.token.value, known)

    def _find_properties(self, kind: str, names: _Names) -> set[str]:
        shapes: Iterable[tuple[str, KindSummary]] = self._schema.labels.items()
        if kind == "edge":
            shapes = ((triple.type, shape) for triple, shape in self._schema.triples.items())
        return {key for name, shape in shapes if _admits(names, name) for key in shape.properties}

    def _holders(self, key: str) -> str:
        holders = [f"({label})" for label, shape in self._schema.labels.items() if key in shape.properties]
        holders += sorted(
            {f"[{t.type}]" for t, shape in self._schema.triples.items() if key in shape.properties}
        )
        return f"It is a property of {', '.join(holders[:_MOST_LISTED])}." if holders else ""

    def _check_hop(self, hop: PatternHop) -> None:
        ends = (hop.right, hop.left) if hop.head and hop.head.key == "<" else (hop.left, hop.right)
        if any(map(_is_reserved, (*ends, hop.edge))):
            return
        source, types, target = (frozenset(each.names) for each in (ends[0], hop.edge, ends[1]))
        if hop.may_be_empty and (not source or not target or source & target):
            return
        if self._joins(source, types, target, hop.repeats):
            return
        fits_turned = self._joins(target, types, source, hop.repeats)
        if fits_turned and hop.head:
            self._turn(hop, f"{_drawn(source, types, target)} is stored as {_drawn(target, types, source)}")
        elif not fits_turned and not hop.repeats and (source or types or target):
            problem = f"The graph has no {_drawn(source, types, target)}, in either direction."
            advice = self._alternatives(source, types, target)
            if self._schema.complete:
                raise QueryFault(f"{problem} {advice}", hop.start)
            self._doubt(f"{problem} {advice}")

    def _turn(self, hop: PatternHop, why: str) -> None:
        assert hop.head
        if not self._schema.complete:
            self._doubt(f"{why}. Try turning the arrow.")
            return
        other_end = Edit(hop.end, hop.end, ">") if hop.head.key == "<" else Edit(hop.start, hop.start, "<")
        self.edits += [Edit(hop.head.start, hop.head.end, ""), other_end]
        self.repairs.append(f"Turned an arrow: {why}.")

    def _doubt(self, text: str) -> None:
        if (doubt := f"In a sample of the graph: {text}") not in self.doubts:
            self.doubts.append(doubt)

    def _find_join(self, source: _Names, types: _Names, target: _Names, repeats: bool) -> bool:
        """Whether one edge, or a chain of them if the hop repeats, can lead from the source to the target."""
        onward = defaultdict(set)
        for triple in self._schema.triples:
            if _admits(types, triple.type):
                onward[triple.source].add(triple.target)
        reached: set[str] = set()
        frontier = set(source or onward)
        while frontier:
            frontier = {label for start in frontier for label in onward.get(start, ())} - reached
            reached |= frontier
            if not repeats:
                break
        return any(_admits(target, label) for label in reached)

    def _alternatives(self, source: _Names, types: _Names, target: _Names) -> str:
        def closeness(triple: Triple) -> int:
            ends = {triple.source, triple.target}
            return bool(ends & source) + bool(ends & target) + 2 * (triple.type in types)

        nearest = sorted(filter(closeness, self._schema.triples), key=lambda t: (-closeness(t), t))
        return f"It has: {', '.join(map(str, nearest[:_MOST_LISTED]))}." if nearest else "They have no edges."


def _admits(names: Collection[str], name: str) -> bool:
    return not names or name in names


def _is_reserved(element: Element) -> bool:
    return any(name.startswith(RESERVED_LABEL_PREFIX) for name in element.names)


def _drawn(*parts: _Names) -> str:
    return str(Triple(*("|".join(sorted(names)) for names in parts)))


def _of_triples(given: Iterable[Sequence[str]]) -> Schema:
    triples = []
    for each in given:
        if isinstance(each, str) or len(each) != 3:
            raise HoplineError(f"A schema is a list of (label, type, label) triples, but it holds {each!r}.")
        triples.append(Triple(*each))
    labels = sorted({label for triple in triples for label in (triple.source, triple.target)})
    return Schema(dict.fromkeys(labels, KindSummary(0)), dict.fromkeys(triples, KindSummary(0)))
