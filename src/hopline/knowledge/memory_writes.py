"""Stores, corrects, approves and forgets memory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from hopline.core.arrays import numbers
from hopline.core.errors import Refusal
from hopline.core.values import in_utc
from hopline.engines.reader import Move
from hopline.knowledge.entity_lookup import EdgeIds, edges_of, mentions
from hopline.knowledge.kinds import MemoryKind, MemoryScope
from hopline.knowledge.memory_records import Approval, Memory, MemoryOrigin, Recalled, as_read, memory_named
from hopline.knowledge.record_models import new_id, until_settled
from hopline.knowledge.rights import may_review, who
from hopline.knowledge.support import Support, gather
from hopline.knowledge.task_records import task_named
from hopline.text.name_finder import plain_words
from hopline.traversal.paths import rows_for
from hopline.traversal.routes import RouteSearch
from hopline.traversal.view import ResolvedEntity, View, unfiltered_records

_FURTHEST_SUPPORT = 4
_MOST_TRACED = 12
_WHEN_AND_BY_WHAT = {"id", "at", "run", "approval", "supersedes", "corrected_by"}


@dataclass(frozen=True)
class MemoryDraft:
    """What is to be remembered, and why it is believed."""

    text: str
    evidence: Sequence[str] = ()
    edges: Sequence[tuple[str, str, str]] = ()
    """Each a source, a relation and a target, by name."""
    inferred: bool = False
    expires: datetime | None = None


def remember(
    view: View,
    kind: MemoryKind,
    entity: str | None,
    statement: MemoryDraft,
    *,
    scope: MemoryScope | None = None,
    task: str | None = None,
    readers: Sequence[str] = (),
) -> Recalled:
    """Saying again what is already remembered, on the same support, stores nothing."""
    if kind == "finding" and entity is None:
        raise Refusal("A finding is about an entity. Give 'entity', or another 'kind'.")
    scope = scope or ("task" if task else "user")
    if (scope == "task") != bool(task):
        raise Refusal("The scope 'task' and the argument 'task' go together.")
    if task and (ended := task_named(view, task).ended):
        raise Refusal(f"Task {task} is {ended}, so nothing more can be kept for it.")
    about = view.resolve(entity) if entity else None
    memory = _drafted(view, kind, about, statement)
    memory.scope, memory.task, memory.readers = scope, task, sorted(set(readers))
    content = memory.model_dump(exclude=_WHEN_AND_BY_WHAT)
    stored = Memory.read(unfiltered_records(view), subjects=[memory.filed_under])
    same = [each for each in stored if each.model_dump(exclude=_WHEN_AND_BY_WHAT) == content]
    if not same:
        unfiltered_records(view).write([memory.record()])
    return _as_written(same[0] if same else memory)


def correct(view: View, memory_id: str, statement: MemoryDraft) -> Recalled:
    """A new record takes the old one's place and its readers. The old one stays, as history."""

    def attempt() -> Recalled:
        old = _changeable(view, memory_id, "correct")
        if old.superseded_by:
            raise Refusal(f"Memory {old.id} has already been corrected, by {old.superseded_by}.")
        new = _drafted(view, old.kind, view.resolve(old.entity) if old.entity else None, statement)
        if new.origin == "inferred" and old.kind == "preference" and _as_written(old).status == "active":
            raise Refusal("An inferred preference can't replace one that is in force. Remember it apart.")
        new.owner, new.scope, new.task, new.readers = old.owner, old.scope, old.task, old.readers
        if new.expires is None and old.expires and old.expires > view.now:
            new.expires = old.expires
        new.supersedes, old.superseded_by = old.id, new.id
        new.corrected_by = who(view.caller.name)
        unfiltered_records(view).write([old.record(), new.record()])
        return _as_written(new)

    return until_settled(attempt)


def forget(view: View, memory_id: str) -> list[str]:
    """Deletes a record with all its versions, and gives the ids of those that the caller could read."""

    def attempt() -> list[str]:
        named = _changeable(view, memory_id, "forget")
        filed = {
            each.id: each for each in Memory.read(unfiltered_records(view), subjects=[named.filed_under])
        }
        versions = [named]
        while older := filed.pop(versions[0].supersedes or "", None):
            versions.insert(0, older)
        while newer := filed.pop(versions[-1].superseded_by or "", None):
            versions.append(newer)
        known = [each.memory.id for each in as_read(view, versions)]
        unfiltered_records(view).write(delete=[each.record() for each in versions])
        return known

    return until_settled(attempt)


def approve(view: View, memory_id: str) -> Recalled:
    def attempt() -> Recalled:
        memory = _changeable(view, memory_id, "approve")
        if memory.kind != "preference" or memory.origin != "inferred" or memory.superseded_by:
            raise Refusal(f"Memory {memory.id} is no inferred preference that waits for approval.")
        if memory.approval is None:
            memory.approval = Approval(by=view.caller.name, at=view.now)
            unfiltered_records(view).write([memory.record()])
        return as_read(view, [memory])[0]

    return until_settled(attempt)


def may_change(view: View, memory: Memory) -> bool:
    return memory.owner == view.caller.name or may_review(view.caller)


def _changeable(view: View, memory_id: str, doing: str) -> Memory:
    memory = memory_named(view, memory_id).memory
    if not may_change(view, memory):
        raise Refusal(f"Only the owner of memory {memory.id}, or a reviewer, may {doing} it.")
    return memory


def _as_written(memory: Memory) -> Recalled:
    return Recalled(memory, "unapproved" if memory.awaits_approval else "active")


def _drafted(view: View, kind: MemoryKind, about: ResolvedEntity | None, statement: MemoryDraft) -> Memory:
    expires = statement.expires and in_utc(statement.expires)
    if expires and expires <= view.now:
        raise Refusal("'expires' is already past.")
    origin = _origin(view, statement)
    return Memory(
        id=new_id("m"),
        kind=kind,
        text=statement.text,
        entity=about and about.ref.id,
        entity_name=about and about.ref.name,
        owner=view.caller.name,
        at=view.now,
        expires=expires,
        origin=origin,
        run=view.caller.run,
        evidence=list(statement.evidence),
        support=_support(view, kind, about, statement, origin),
    )


def _origin(view: View, statement: MemoryDraft) -> MemoryOrigin:
    """While a question is being answered the writer is a model, which must quote the user to speak for them."""
    if statement.inferred:
        return "inferred"
    if view.caller.question is None:
        return "stated"
    question = f" {' '.join(plain_words(view.caller.question))} "
    quotes = (plain_words(text) for text in (statement.text, *statement.evidence))
    return "stated" if any(len(q) > 1 and f" {' '.join(q)} " in question for q in quotes) else "inferred"


def _support(
    view: View, kind: MemoryKind, about: ResolvedEntity | None, statement: MemoryDraft, origin: MemoryOrigin
) -> Support:
    links = _cited(view, statement.edges)
    if kind == "finding" and about:
        traced, apart = _traced(view, about, statement.text, links)
        if apart and origin == "inferred":
            raise Refusal(
                f"Nothing in the graph connects {about.ref.name} to {apart[0]} within {_FURTHEST_SUPPORT} hops, "
                "so this isn't kept as a finding. Cite the 'edges' that show it, or propose the missing one."
            )
        links += traced
    return gather(
        view, "\n".join([statement.text, *statement.evidence]), [about.ref.id] if about else [], links
    )


def _cited(view: View, edges: Sequence[tuple[str, str, str]]) -> list[EdgeIds]:
    links = [
        EdgeIds(view.resolve(source).ref.id, view.relation_type(relation), view.resolve(target).ref.id)
        for source, relation, target in edges
    ]
    present = edges_of(view, links)
    for link, (source, _, target) in zip(links, edges, strict=True):
        if link not in present:
            raise Refusal(
                f"The graph has no edge {source} -[{link.type}]-> {target}, so it supports nothing."
            )
    return links


def _traced(
    view: View, about: ResolvedEntity, text: str, cited: Sequence[EdgeIds]
) -> tuple[list[EdgeIds], list[str]]:
    """A shortest path to each entity that the text names and no cited edge touches, and the names with none."""
    covered = {about.ref.id, *(end for link in cited for end in (link.source, link.target))}
    every = frozenset(view.schema.types)
    links: list[EdgeIds] = []
    apart: list[str] = []
    named = [int(nodes[0]) for nodes in mentions(view, text).values() if len(nodes) == 1]
    for other in view.entities(numbers(named[:_MOST_TRACED])):
        if other.ref.id in covered:
            continue
        if routes := RouteSearch(view, Move(every, every), _FURTHEST_SUPPORT).best(about.node, other.node):
            [row] = rows_for(view.reader, [other.node], [routes[0].chain])
            links += (EdgeIds(hop["source_id"], hop["type"], hop["target_id"]) for hop in row["path"])
        else:
            apart.append(other.ref.name)
    return links, apart
