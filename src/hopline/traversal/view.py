"""One tenant's graph as one caller sees it, for the length of one call."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

from hopline.core.arrays import Numbers, numbers
from hopline.core.batches import DEFAULT_TYPE
from hopline.core.errors import Refusal, did_you_mean
from hopline.core.history import Version
from hopline.core.limits import DEEPEST, DEFAULT_SECONDS, Deadline, Limits
from hopline.core.memory_budget import MemoryBudget
from hopline.core.names import NodeRef, fold, spelt
from hopline.core.phrases import listed
from hopline.core.policy import EVERYTHING, Caller
from hopline.core.records import SOURCE_KIND
from hopline.core.results import Unresolved
from hopline.core.schema import Schema
from hopline.engines.protocol import Engine
from hopline.engines.reader import Reader
from hopline.engines.tenant import Records, Tenant
from hopline.facts.changes import Difference
from hopline.sources.vocabulary import (
    ADVISORY,
    BUILT_FROM,
    DEPENDS_ON,
    KUBERNETES_SERVICE,
    NOT_AFFECTED_BY,
    PACKAGE,
    PLUMBING,
    SERVICE,
    SHIPS,
    VULNERABLE_TO,
)
from hopline.traversal.contraction import ContractedReader
from hopline.traversal.name_resolution import meant_by, without_owning_namesakes
from hopline.traversal.relations import DirectedRelation, relation_named
from hopline.traversal.version_lookup import kept_versions

if TYPE_CHECKING:
    from hopline.cypher.query_result import Dialect, QueryRows

MOST_CANDIDATES = 10
_OF_BILLS = frozenset({PACKAGE, ADVISORY, "File"})
_RUN_THROUGH = frozenset({DEPENDS_ON, BUILT_FROM})


class ResolvedEntity(NamedTuple):
    """A resolved name: the reader's number for the node, and what it is called."""

    node: int
    ref: NodeRef


class View:
    """All that a tool is given. `reader` has the caller's policy built in, and nothing here goes round it."""

    def __init__(
        self,
        tenant: Tenant,
        caller: Caller,
        limits: Limits,
        impact: Sequence[DirectedRelation] = (),
        embeddings: str | None = None,
        known_relations: Collection[str] = (),
    ) -> None:
        """`impact` and `known_relations` are the pack's: the relations that carry impact, and all that it names."""
        engine = tenant.facts
        self.caller, self.embeddings = caller, embeddings
        self.max_depth = limits.depth or DEEPEST
        self.max_nodes = limits.nodes or engine.node_budget
        seconds = limits.seconds or DEFAULT_SECONDS
        self.deadline = Deadline(seconds)
        self.reader = engine.read(caller.access, self.deadline, self.max_nodes)
        # Waiting for a load to finish, or for an index to be rebuilt, isn't the walk's time.
        self.deadline.restart()
        self.memory = MemoryBudget(self.deadline, self.max_nodes)
        self.caveats: list[str] = []
        """What the result's message must say about how it was worked out."""
        self.loaded_at, self.stale_sources = engine.loaded_at(), engine.stale_sources()
        self.dialect: Dialect = engine.dialect
        self._engine, self._records, self._moment = engine, tenant.records, tenant.moment
        self._impact, self._known_relations = impact, known_relations

    @property
    def schema(self) -> Schema:
        return self.reader.schema()

    @cached_property
    def now(self) -> datetime:
        return self._moment or datetime.now(UTC)

    def lookup(self, texts: Sequence[str]) -> list[Numbers]:
        """For each text, the nodes that it can mean as an id, a key, a name or an alias."""
        return meant_by(self.reader, texts)

    def lookup_for_policy(self, texts: Sequence[str]) -> list[Numbers]:
        """The same in the whole graph. It is only for deciding what to hide: its numbers are not `reader`'s."""
        return meant_by(self._engine.read(EVERYTHING, self.deadline, self.max_nodes), texts)

    def resolve(self, text: str, label: str | None = None) -> ResolvedEntity:
        """The one node that an id, key, name or alias means. An exact match wins over one that ignores case."""
        fitting = self.entities(without_owning_namesakes(self.reader, *meant_by(self.reader, [text], label)))
        best = (
            [entity for entity in fitting if entity.ref.id == text]
            or [entity for entity in fitting if text in (entity.ref.key, entity.ref.name)]
            or fitting
        )
        if len(best) == 1:
            return best[0]
        if best:
            message = f"'{text}' matches {len(best)} entities. Ask again with the id of the one you mean."
            raise Unresolved("ambiguous", message, _first_by_id(best))
        if label and (found := self.entities(*self.lookup([text]))):
            labels = listed(sorted({entity.ref.label for entity in found}))
            message = f"No {label} is called '{text}'. That name has the label {labels}."
            raise Unresolved("unknown_entity", message, _first_by_id(found))
        raise Unresolved(
            "unknown_entity", f"Nothing in the graph is called '{text}'.", self.candidates(text, label)
        )

    def entities(self, nodes: Numbers) -> list[ResolvedEntity]:
        """Each of the reader's nodes with its label, key and name."""
        return list(map(ResolvedEntity, nodes.tolist(), self.reader.identify(nodes))) if len(nodes) else []

    def of_services(self, *named: ResolvedEntity, listing: str | None = None) -> Self:
        """The same call, on a graph in which dependencies run straight through plumbing.

        What was `named`, and the label for `listing`, stay in sight. Someone who asks about a piece of plumbing
        wants to see the rest of it too, so only Kubernetes Services are then crossed.
        """
        is_about_plumbing = any(entity.ref.label in PLUMBING for entity in named)
        crossed = {KUBERNETES_SERVICE} if is_about_plumbing else PLUMBING
        return self.crossing(crossed - {listing}, *named)

    def without_packages(
        self, listing: str | None = None, relations: Iterable[DirectedRelation] | None = None
    ) -> Self:
        """The same call, for a question about a whole estate, whose packages would outnumber all else in it.

        They stay where the label for `listing` or the `relations` are theirs, where there is no estate, and where
        someone's own model has services depend on them. Node numbers from before mean nothing afterwards.
        """
        triples = [each for each in self.schema.triples if each.source == SERVICE]
        is_modelled = (SERVICE, DEPENDS_ON, PACKAGE) in triples
        named = {fold(listing or ""), *(fold(each.type) for each in relations or ())}
        is_asked_for = any(
            fold(name) in named for name in (*_OF_BILLS, SHIPS, VULNERABLE_TO, NOT_AFFECTED_BY)
        )
        if PACKAGE not in self.schema.labels or is_asked_for or is_modelled or not triples:
            return self
        access = self.caller.access.showing_only(self.schema.labels.keys() - _OF_BILLS)
        view = copy(self)
        view.reader = self._engine.read(access, self.deadline, self.max_nodes)
        return view

    def crossing(self, labels: Collection[str | None], *named: ResolvedEntity) -> Self:
        """The same call, on a graph in which dependencies run through nodes of these labels, but those `named`."""
        stored = self.reader.stored if isinstance(self.reader, ContractedReader) else self.reader
        view = copy(self)
        view.reader = stored
        if present := [label for label in self.schema.labels if label in labels]:
            kept = numbers([entity.node for entity in named])
            view.reader = cast(Reader, ContractedReader(stored, _RUN_THROUGH, present, kept, self.deadline))
        return view

    def source_details(self) -> list[dict[str, Any]]:
        """What the readers noted about each source. It is of the whole graph, so a caller with rules gets none."""
        if not self.caller.access.unrestricted:
            return []
        return self.reader.lasting_cache.get(
            "source details", lambda: [record.body["details"] for record in self._engine.records(SOURCE_KIND)]
        )

    def candidates(self, text: str, label: str | None = None) -> list[NodeRef]:
        """What a misspelt name might mean, best first."""
        prefix, _, key = text.partition(":")
        if key and prefix in self.schema.labels:
            text = key
        near: list[NodeRef] = []
        for reader in dict.fromkeys([self.without_packages(label).reader, self.reader]):
            near = near or reader.identify(reader.similar(text, MOST_CANDIDATES))
        if label is None:  # A service shares its name with its plumbing.
            near = [ref for ref in near if ref.label not in PLUMBING] or near
        return ([ref for ref in near if ref.label == label] or near)[: MOST_CANDIDATES // 2]

    def ref(self, node: int) -> NodeRef:
        return self.reader.identify(numbers([node]))[0]

    def label(self, given: str) -> str:
        """The label as the graph spells it."""
        return known_name(given, self.schema.labels, "label")

    def relation_type(self, given: str) -> str:
        return known_name(given, self.schema.types, "relation")

    def relations(self, given: Iterable[DirectedRelation] | None) -> list[DirectedRelation]:
        """The relations as the graph spells them. None is every type."""
        if given is None:
            return list(map(relation_named, self.schema.types))
        return [
            DirectedRelation(type=self.relation_type(each.type), direction=each.direction) for each in given
        ]

    def impact_relations(self) -> list[DirectedRelation]:
        """The relations that carry impact, each directed from the dependant to what it needs."""
        types = self.schema.types
        if from_pack := [relation for relation in self._impact if relation.type in types]:
            return from_pack
        if DEFAULT_TYPE in types:
            return [relation_named(DEFAULT_TYPE)]
        # A pack that says what carries impact has said that its other relations, such as authorship, don't.
        return [
            relation_named(name) for name in types if not (self._impact and name in self._known_relations)
        ]

    @property
    def knows_what_carries_impact(self) -> bool:
        """False where `impact_relations` falls back on whatever relations the graph has."""
        types = self.schema.types
        return DEFAULT_TYPE in types or any(relation.type in types for relation in self._impact)

    def query(self, text: str, parameters: Mapping[str, Any], *, max_rows: int) -> QueryRows:
        """Run guarded Cypher on what the caller sees."""
        self.deadline.check()
        access, timeout = self.caller.access, self.deadline.remaining
        if access.unrestricted:
            return self._engine.query(text, parameters, timeout=timeout, max_rows=max_rows)
        return self._engine.query_visible(access, text, parameters, timeout=timeout, max_rows=max_rows)

    def versions(self) -> list[Version]:
        """The kept versions, oldest first. Raises `NoHistory` where there are none for this caller."""
        return kept_versions(self._engine, self.caller)

    def at_version(self, number: int) -> Self:
        """The same call, on a kept version. Building that version's index isn't counted against the deadline."""
        self.versions()
        return self._on(self._engine.at_version(number))

    def at_present(self) -> Self:
        """The same call on the graph as it is now, where this is a view of the past."""
        present = self._engine.present()
        return self if present is self._engine else self._on(present)

    def _on(self, engine: Engine) -> Self:
        view = copy(self)
        view._engine = engine
        view.reader = engine.read(self.caller.access, self.deadline, self.max_nodes)
        self.deadline.restart()
        return view

    def changes_since(self, earlier: View, around: Collection[str] | None = None) -> Difference:
        """What differs from a view that `at_version` gave, if only `around` the nodes of some ids."""
        return self._engine.changes(self.caller.access, earlier.reader.version, self.reader.version, around)


def unfiltered_records(view: View) -> Records:
    """The tenant's records with no policy applied, for the code that applies it. No tool should need them."""
    return view._records


def _first_by_id(entities: list[ResolvedEntity]) -> list[NodeRef]:
    return sorted((entity.ref for entity in entities), key=lambda ref: ref.id)[:MOST_CANDIDATES]


def known_name(given: str, known: Collection[str], what: str) -> str:
    """The known label or relation that was meant, or else a refusal. `what` says which of the two it is."""
    if (name := spelt(given, known)) is None:
        raise Refusal(f"The graph has no {what} '{given}'. {did_you_mean(given, known)}")
    return name
