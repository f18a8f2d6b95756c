"""Checks a plan's steps against the schema, and works out the directions that they leave unsaid."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from hopline.core.errors import Refusal, did_you_mean, near_miss
from hopline.core.names import spelt
from hopline.core.schema import Kind, Schema, Triple, merge_kinds
from hopline.engines.reader import Move
from hopline.sources.vocabulary import LABELS
from hopline.traversal.plans.language import PlanStep
from hopline.traversal.relations import Direction

Labels = frozenset[str]

_MOST_LISTED = 12


@dataclass(frozen=True)
class CheckedStep:
    step: PlanStep
    move: Move
    """Its types and directions alone."""
    label: str | None
    ends: Labels
    """The labels that it can end on."""
    note: str | None = None


class PlanChecker:
    """Where it isn't `strict`, a step that doesn't fit passes, and will match nothing."""

    def __init__(self, schema: Schema, *, strict: bool) -> None:
        self._schema, self._strict = schema, strict
        # A sampled schema has every label and type, but may lack a triple or a property.
        self._is_sure = strict and schema.complete
        self.absent: dict[str, str] = {}
        """A note for each property or relation that passed although the graph lacks it."""
        self.doubts: dict[str, str] = {}
        """A note for each property that was tested in a way that may mislead."""

    def note_text_order(self, name: str) -> None:
        """A pack's author knows the data, but whoever writes a plan on the spot may take the text for dates."""
        if self._strict:
            self.doubts[name] = (
                f"'{name}' holds text, which was compared letter by letter. "
                "That is wrong for numbers, and for times that aren't written as in 2026-01-31."
            )

    def labels(self, given: str | None) -> Labels:
        if given is None:
            return frozenset(self._schema.labels)
        if (label := spelt(given, self._schema.labels)) is None and self._strict:
            others = f" Further labels are in the property {LABELS}." * (LABELS in self._schema.properties)
            offer = did_you_mean(given, self._schema.labels)
            raise Refusal(f"The graph has no label '{given}'. {offer}{others}")
        return frozenset({label or given})

    def steps(self, at: Labels, steps: Sequence[PlanStep]) -> list[CheckedStep]:
        checked = []
        for step in steps:
            checked.append(self._step(at, step))
            at = checked[-1].ends
        return checked

    def node_kinds(self, labels: Labels) -> dict[str, Kind]:
        shapes = self._schema.labels
        return {
            "name": "text",
            **merge_kinds(shapes[label].properties for label in labels if label in shapes),
        }

    def edge_kinds(self, move: Move) -> dict[str, Kind]:
        return merge_kinds(map(self._schema.edge_properties, move.outgoing | move.incoming))

    def property(self, given: str, known: Collection[str], holder: str, advice: str = "") -> str:
        """The property as the graph spells it."""
        name = self.noted_property(given, known, holder)
        if self._strict and name not in known and name in self.absent:
            raise Refusal(f"{self.absent[name]} {advice or did_you_mean(given, known)}")
        return name

    def noted_property(self, given: str, known: Collection[str], holder: str) -> str:
        """The same, but never refused."""
        if (name := spelt(given, known)) is None and self._schema.complete and holder:
            offer = "" if self._strict else near_miss(given, known)
            self.absent[given] = f"There is no property '{given}' on {holder}. {offer}".rstrip()
        return name or given

    def _step(self, at: Labels, step: PlanStep) -> CheckedStep:
        types = self._types(at, step.relation)
        if step.relation and step.fewest and not types:
            self.absent[either(step.relation)] = f"The graph has no {either(step.relation)} relation."
        label = None if step.label is None else min(self.labels(step.label))
        ways: tuple[Direction, ...] = ("out", "in")
        fitting = [way for way in ways if self._ends(at, _move(types, way), max(step.fewest, 1), step, label)]
        direction, note = step.direction, None
        if direction is None and step.relation and len(fitting) == 1:
            direction = fitting[0]
        elif direction is None and len(step.relation) == 1 and fitting:
            direction = "out"
            note = f"{min(types)} fits both ways here, and was followed out; give a direction for the other."
        move = _move(types, direction or "both")
        ends = self._ends(at, move, step.fewest, step, label)
        if not ends and self._is_sure:
            raise Refusal(self._misfit(at, step, types, label, fitting))
        if not self._schema.complete:
            ends = self.labels(label)
        return CheckedStep(step, move, label, ends, note)

    def _types(self, at: Labels, given: Sequence[str]) -> frozenset[str]:
        known = self._schema.types
        types = {name: spelt(name, known) for name in given}
        if self._strict and (unknown := [name for name, found in types.items() if found is None]):
            offer = did_you_mean(unknown[0], known)
            raise Refusal(f"The graph has no relation '{unknown[0]}'. {offer} {self._around(at)}")
        return frozenset(filter(None, types.values()) if given else known)

    def _ends(self, at: Labels, move: Move, fewest: int, step: PlanStep, label: str | None) -> Labels:
        ends = set(at if fewest == 0 else ())
        for hops in range(1, step.most + 1):
            at = frozenset(self._next_to(at, move))
            ends.update(at if hops >= fewest else ())
        return frozenset(ends if label is None else ends & {label})

    def _next_to(self, at: Labels, move: Move) -> Iterator[str]:
        for source, relation, target in self._schema.triples:
            if source in at and relation in move.outgoing:
                yield target
            if target in at and relation in move.incoming:
                yield source

    def _misfit(
        self, at: Labels, step: PlanStep, types: frozenset[str], label: str | None, fitting: list[Direction]
    ) -> str:
        relation = f"{either(types)} " if step.relation else ""
        way = {"out": "out of", "in": "into"}.get(step.direction or "", "at")
        far = f" leads to {label}" if label else " exists"
        span = f" in {step.fewest} hops" if step.fewest > 1 else ""
        remedy = f" Use direction '{fitting[0]}'." if fitting else ""
        return f"No {relation}edge {way} {either(at) or 'anything'}{far}{span}.{remedy} {self._around(at, types)}"

    def _around(self, at: Labels, first: Collection[str] = ()) -> str:
        def order(triple: Triple) -> tuple[bool, Triple]:
            return triple.type not in first, triple

        near = sorted((each for each in self._schema.triples if {each.source, each.target} & at), key=order)
        if not near:
            return "No relation exists there."
        more = f" and {len(near) - _MOST_LISTED} more" if len(near) > _MOST_LISTED else ""
        return f"What exists there: {', '.join(map(str, near[:_MOST_LISTED]))}{more}."


def either(names: Iterable[str]) -> str:
    ordered = sorted(names)
    return " or ".join(ordered[:3] + ["others"] * (len(ordered) > 3))


def _move(types: frozenset[str], direction: Direction) -> Move:
    return Move(frozenset() if direction == "in" else types, frozenset() if direction == "out" else types)
