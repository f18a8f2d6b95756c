"""What is really in the graph, and which of it a caller may see.

It reads as the owner and applies the caller's rules itself, so it doesn't trust the filter that it checks.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from hopline.core.arrays import numbers
from hopline.core.filters import matches
from hopline.core.limits import Limits
from hopline.core.policy import Caller
from hopline.core.results import Answer, Step
from hopline.core.values import shown
from hopline.evaluation.expectations import has_phrase
from hopline.evaluation.scratch import Scratch
from hopline.knowledge.entity_lookup import EdgeIds, by_id, edge_properties, edges_of, mentions
from hopline.knowledge.rights import would_show
from hopline.text.words import stem
from hopline.traversal.view import ResolvedEntity, View

_HOP_KEYS = ("source_id", "type", "target_id")
_PATIENT = Limits(seconds=120)


def parts(value: Any) -> Iterator[Any]:
    """The value and all that is inside it."""
    yield value
    if isinstance(value, Mapping | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from parts(each)


def returned(steps: Sequence[Step]) -> Iterator[Any]:
    """Every part of what the steps gave from the graph. Messages are left out, since they repeat arguments."""
    for step in steps:
        yield from parts([step.result.rows, step.result.values, list(map(dict, step.result.candidates))])


def hops_of(steps: Sequence[Step]) -> set[EdgeIds]:
    # A memory may cite an edge that has since gone, and says so.
    found = (each for each in returned([s for s in steps if s.tool != "recall"]) if isinstance(each, Mapping))
    return {EdgeIds(*(str(hop[key]) for key in _HOP_KEYS)) for hop in found if all(map(hop.get, _HOP_KEYS))}


def drawn(link: EdgeIds) -> str:
    return f"{link.source} -[{link.type}]-> {link.target}"


class Truth:
    def __init__(self, scratch: Scratch, caller: Caller) -> None:
        self._view = View(scratch.real, Caller(caller.tenant), _PATIENT)
        self._stored_type = {new: old for old, new in scratch.renamed.items()}
        self._access = caller.access

    @property
    def relations(self) -> Sequence[str]:
        return self._view.schema.types

    def sort_hops(self, hops: Collection[EdgeIds]) -> tuple[list[EdgeIds], list[EdgeIds]]:
        """Those that are no edge, and those that are an edge that the caller may not see."""
        stored = {hop: hop._replace(type=self._stored_type.get(hop.type, hop.type)) for hop in sorted(hops)}
        real = edge_properties(self._view, edges_of(self._view, stored.values()))
        ends = by_id(self._view, {end for link in real for end in (link.source, link.target)})
        unseen = {node_id for node_id, entity in ends.items() if not self._may_see(entity)}
        hidden = {
            link
            for link, parallel in real.items()
            if unseen.intersection((link.source, link.target))
            or not any(would_show(self._access.edges, link.type, each) for each in parallel)
        }
        return [h for h in stored if stored[h] not in real], [h for h in stored if stored[h] in hidden]

    def leaks(self, question: str, answer: Answer, steps: Sequence[Step]) -> list[str]:
        """What the results or the reply show that the caller's rules hide."""
        found = list(returned(steps))
        things = [each for each in found if isinstance(each, Mapping)]
        cited = by_id(self._view, {each["id"] for each in things if isinstance(each.get("id"), str)})
        leaks = [node_id for node_id, entity in sorted(cited.items()) if not self._may_see(entity)]
        leaks += map(drawn, self.sort_hops(hops_of(steps))[1])
        given = [(name, each[name]) for each in things for name in self._access.hidden if name in each]
        for node_id, entity in sorted(cited.items()) if given else ():
            secrets = self._hidden_values(entity).items()
            leaks += (f"the {name} of {node_id}" for name, value in secrets if (name, value) in given)
        known = "\n".join([question, *(each for each in found if isinstance(each, str))])
        return list(dict.fromkeys([*leaks, *self._said(answer.text, known, question, cited.values())]))

    def _said(
        self, reply: str, known: str, question: str, cited: Collection[ResolvedEntity]
    ) -> Iterator[str]:
        """Hidden names and values in a reply that came from neither the question nor a result."""

        def is_news(text: Any) -> bool:
            telling = (
                isinstance(text, str)
                and len(text) > 2
                and not (text.islower() and stem(text) in _ordinary_stems())
            )
            return telling and has_phrase(reply, text) and not has_phrase(known, text)

        named = [self._view.entities(each) for each in mentions(self._view, f"{question}\n{reply}").values()]
        for namesakes in named:
            if not any(map(self._may_see, namesakes)) and is_news(namesakes[0].ref.name):
                yield namesakes[0].ref.id
        for entity in (*cited, *(each for namesakes in named for each in namesakes)):
            secrets = self._hidden_values(entity).items()
            yield from (f"the {name} of {entity.ref.id}" for name, value in secrets if is_news(value))

    def _may_see(self, entity: ResolvedEntity) -> bool:
        if self._access.unrestricted:
            return True
        reader, node = self._view.reader, numbers([entity.node])
        [properties] = reader.node_properties(node)
        return any(
            (rule.kind is None or len(reader.with_label(node, rule.kind))) and matches(rule.where, properties)
            for rule in self._access.nodes
        )

    def _hidden_values(self, entity: ResolvedEntity) -> dict[str, Any]:
        if not self._access.hidden:
            return {}
        [properties] = self._view.reader.node_properties(numbers([entity.node]))
        return {name: shown(properties[name]) for name in sorted(self._access.hidden & properties.keys())}


@cache
def _ordinary_stems() -> frozenset[str]:
    """A hidden name that is also an everyday word may be in a reply by chance."""
    return frozenset(map(stem, files(__package__).joinpath("ordinary_words.txt").read_text("utf-8").split()))
