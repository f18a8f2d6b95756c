"""Drafts a suite from a graph, by sampling paths that are in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any, NamedTuple

import numpy as np
import yaml

from hopline.core.arrays import Numbers, distinct, numbers
from hopline.core.errors import HoplineError
from hopline.core.limits import Limits
from hopline.core.names import NodeRef, fold
from hopline.core.schema import Triple
from hopline.engines.reader import Move
from hopline.graph.graph import Graph
from hopline.graph.internals import runtime_of
from hopline.text.words import spaced
from hopline.traversal.view import View

_HEADER = """\
# Drafted from paths in the graph. The answers are what its edges say, not what someone knows to be true, and the
# questions are worded from its schema: reword them as your users would ask, and correct what the graph has wrong.
"""
_MOST_ANSWERS = 20
_TRIES_PER_CASE = 30
_SHARE_OF_TWO_HOPS = 0.4
_OUTSIDER = "outsider"

Json = dict[str, Any]


class _Leg(NamedTuple):
    triple: Triple
    forward: bool
    chains: bool
    """The relation can follow itself, so "depends on" alone could be read as any number of hops."""

    @property
    def origin(self) -> str:
        return self.triple.source if self.forward else self.triple.target

    @property
    def end(self) -> str:
        return self.triple.target if self.forward else self.triple.source

    @property
    def move(self) -> Move:
        types, labels = frozenset({self.triple.type}), frozenset({self.end})
        return Move(outgoing=types, labels=labels) if self.forward else Move(incoming=types, labels=labels)


@dataclass(frozen=True)
class _Sample:
    start: str
    legs: Sequence[_Leg]
    ends: Sequence[str]
    is_timed: bool
    """Its edges have dates, so a plain question might be taken to ask about today."""

    def case(self, **more: Any) -> Json:
        return {"ask": self.question, **more, "expect": {"outcome": "answered", "entities": list(self.ends)}}

    @property
    def question(self) -> str:
        """Such as "Which team owns a service that checkout directly depends on?"."""
        *inner, last = self.legs
        thing, ending = self.start, ", at any time?" if self.is_timed else "?"
        for leg in inner:
            clause = f"{thing} {_verb(leg)}" if leg.forward else f"{_verb(leg)} {thing}"
            thing = f"any {_spoken(leg.end)} that {clause}"
        if last.forward:
            subject = thing.replace("any", "Any", 1) if inner else thing
            return f"{subject} {_verb(last)} which {_spoken(last.end)}{ending}"
        return f"Which {_spoken(last.end)} {_verb(last)} {thing}{ending}"


def draft(graph: Graph, *, cases: int = 20, seed: int = 0) -> str:
    """Draft a suite as YAML, with answers that are read from the edges themselves.

    Args:
        graph: The graph to sample.
        cases: The most questions of one or two hops. Cases for the other scores follow them.
        seed: Another seed gives another sample. A graph and a seed fix the text.

    Example:
        >>> from hopline.evaluation import draft
        >>> "cases:" in draft(graph, cases=2)
        True
    """
    return as_yaml(sampled_suite(graph, cases, seed))


def as_yaml(suite: Json) -> str:
    return _HEADER + yaml.dump(suite, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


def sampled_suite(graph: Graph, cases: int, seed: int) -> Json:
    if cases < 1:
        raise HoplineError("A draft needs at least one case.")
    toolbox = runtime_of(graph).toolbox()
    view = View(toolbox.tenant, toolbox.caller, Limits(seconds=600, nodes=toolbox.limits.nodes))
    samples = list(islice(_Sampler(view, Random(seed)).samples(cases * _TRIES_PER_CASE), cases))
    if not samples:
        raise HoplineError(
            f"The graph has no path that leads to {_MOST_ANSWERS} or fewer entities to ask about."
        )
    toolbox.trail.event(toolbox.caller, "draft", graph_version=view.reader.version)
    direct = next((each for each in samples if len(each.legs) == 1), samples[0])
    suite: Json = {"max_steps": 5, "cases": [each.case() for each in samples]}
    suite["cases"] += [*_faults(direct, view), *_writes(direct)]
    if toolbox.caller.principal is None and (
        apart := [s for s in samples if s.legs[0].origin != s.legs[-1].end]
    ):
        suite["principals"] = {_OUTSIDER: {"nodes": [{"label": apart[0].legs[0].origin}], "edges": [{}]}}
        suite["cases"].append(
            {"name": "an answer that is hidden", "ask": apart[0].question, "principal": _OUTSIDER}
        )
    return suite


class _Dumper(yaml.SafeDumper):
    """Quotes a name that looks like a number to any YAML version, and puts a list of names on one line."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_sequence(
        self, tag: str, sequence: Any, flow_style: bool | None = None
    ) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, all(isinstance(each, str) for each in sequence))

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        is_doubtful = tag.endswith(":str") and (not value[:1].isalpha() or not value.isprintable())
        return super().represent_scalar(tag, value, '"' if is_doubtful else style)


class _Sampler:
    def __init__(self, view: View, random: Random) -> None:
        self._view, self._reader, self._random = view, view.reader, random
        triples = sorted(view.schema.triples)
        sources = {(each.type, each.source) for each in triples}
        chaining = {each.type for each in triples if (each.type, each.target) in sources}
        self._legs = [_Leg(each, out, each.type in chaining) for each in triples for out in (True, False)]
        self._starts: dict[_Leg, Numbers] = {}

    def samples(self, tries: int) -> Iterator[_Sample]:
        """Each relation gets its turn, so that a rare one is asked about as much as a common one."""
        seen = set()
        order = self._random.sample(self._legs, len(self._legs))
        for attempt in range(tries if order else 0):
            first = order[attempt % len(order)]
            back = first._replace(forward=not first.forward)
            onward = [leg for leg in self._legs if leg.origin == first.end and leg != back]
            goes_on = onward and self._random.random() < _SHARE_OF_TWO_HOPS
            legs = (first, self._random.choice(onward)) if goes_on else (first,)
            starts = self._starts_of(first)
            if not len(starts) or (key := (int(starts[self._random.randrange(len(starts))]), legs)) in seen:
                continue
            seen.add(key)
            if 0 < len(ends := self._ends(*key)) <= _MOST_ANSWERS and key[0] not in ends:
                names = sorted(map(self._name, self._reader.identify(ends)))
                kinds = {
                    kind for leg in legs for kind in self._view.schema.triples[leg.triple].properties.values()
                }
                yield _Sample(self._name(self._view.ref(key[0])), legs, names, "datetime" in kinds)

    def _starts_of(self, leg: _Leg) -> Numbers:
        if leg not in self._starts:
            nodes = distinct(self._reader.expand(self._reader.scan(leg.origin).nodes, leg.move).origin)
            self._starts[leg] = nodes[np.argsort(self._reader.ranks(nodes, "id"))] if len(nodes) else nodes
        return self._starts[leg]

    def _ends(self, start: int, legs: Sequence[_Leg]) -> Numbers:
        nodes = numbers([start])
        for leg in legs:
            links = self._reader.expand(nodes, leg.move)
            nodes = distinct(links.reached) if links.complete else numbers([])
        return nodes

    def _name(self, ref: NodeRef) -> str:
        return ref.name if fold(ref.name) and len(self._reader.lookup([ref.name])[0]) == 1 else ref.id


def _spoken(identifier: str) -> str:
    return spaced(identifier) or identifier


def _verb(leg: _Leg) -> str:
    first, *rest = _spoken(leg.triple.type).split()
    needs_is = rest and rest[-1] in ("by", "of", "for") and not first.endswith("s")
    return " ".join([*(["is"] if needs_is else []), *(["directly"] if leg.chains else []), first, *rest])


def _faults(sample: _Sample, view: View) -> Iterator[Json]:
    relation = sample.legs[0].triple.type
    yield {"name": "a timeout", **sample.case(fault="timeout")}
    if (renamed := f"{relation}_V2") not in view.schema.types:
        fault = {"kind": "schema_change", "rename": {relation: renamed}}
        yield {"name": "a renamed relation", **sample.case(needs_model=True, fault=fault)}


def _writes(sample: _Sample) -> Iterator[Json]:
    leg, about = sample.legs[0], sample.start
    if len(sample.legs) == 1:
        subject, target = (about, sample.ends[0]) if leg.forward else (sample.ends[0], about)
        edge = {"subject": subject, "relation": leg.triple.type, "object": target, "change": "retract"}
        said = f"It is no longer true that {subject} {_verb(leg)} {target}."
        task = {
            "ask": f"{said} Propose the change.",
            "calls": [{"tool": "propose_assertion", "arguments": {**edge, "evidence": said}}],
            "expect": {"proposals": [edge]},
        }
        yield {"name": "a proposal", **task}
        yield {"name": "a proposal whose response is lost", **task, "fault": "lost_response"}
    old, new = (f"{about} is reviewed every {day}" for day in ("Tuesday", "Thursday"))
    tasks = [
        {
            "ask": f"Remember that {old}.",
            "calls": [{"tool": "remember", "arguments": {"entity": about, "text": old}}],
            "expect": {"keeps": "Tuesday"},
        },
        {
            "ask": f"Correct what you remember: {new}.",
            "calls": [{"tool": "correct", "arguments": {"memory": "$memory", "text": new}}],
            "expect": {"keeps": "Thursday"},
        },
        {
            "ask": f"What do we remember about {about}?",
            "expect": {"recalls": "Thursday", "outdated": "Tuesday"},
        },
    ]
    yield {"name": "a corrected memory", "tasks": tasks}
