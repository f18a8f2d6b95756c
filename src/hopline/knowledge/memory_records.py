"""Memory as it is stored, and who may read it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from hopline.core.errors import Refusal
from hopline.core.policy import Caller
from hopline.core.results import Row
from hopline.core.values import to_json
from hopline.knowledge.kinds import MemoryKind, MemoryScope
from hopline.knowledge.record_models import RecordModel, RecordPart
from hopline.knowledge.rights import fingerprint, who
from hopline.knowledge.support import Support, Written, standings
from hopline.knowledge.task_records import visible_tasks
from hopline.traversal.view import View, unfiltered_records

MemoryStatus = Literal["active", "unapproved", "superseded", "expired", "ended"]
MemoryOrigin = Literal["stated", "inferred", "answer"]


class RememberedCall(RecordPart):
    tool: str
    arguments: dict[str, Any]
    result: str
    """A digest of what it gave."""


class KeptAnswer(RecordPart):
    """What it takes to tell whether an answer still holds: the calls behind it."""

    asked: str
    """A digest of the question, and of the model and the pack that answered it."""
    notes: str
    """A digest of what else memory had on the question. A new preference may call for another answer."""
    access: str
    """The asker's rules. A count may rest on nodes that no row names, so other rules mustn't read it."""
    calls: list[RememberedCall]
    stale: bool = False


class Approval(RecordPart):
    by: str | None
    at: datetime


class Memory(RecordModel):
    KIND = "memory"

    kind: MemoryKind
    text: str
    entity: str | None = None
    entity_name: str | None = None
    owner: str | None
    scope: MemoryScope = "user"
    readers: list[str] = []
    task: str | None = None
    at: datetime
    expires: datetime | None = None
    origin: MemoryOrigin = "stated"
    run: str | None = None
    """The run in the audit log that stored it."""
    evidence: list[str] = []
    support: Support
    approval: Approval | None = None
    supersedes: str | None = None
    superseded_by: str | None = None
    corrected_by: str | None = None
    """Who wrote this version, where it replaced another."""
    answer: KeptAnswer | None = None

    @property
    def filed_under(self) -> str:
        return self.entity or ""

    @property
    def awaits_approval(self) -> bool:
        return self.kind == "preference" and self.origin == "inferred" and self.approval is None

    def read_by(self, caller: Caller) -> Written:
        author = self.corrected_by or who(self.owner)
        return Written(self.support, "\n".join([self.text, *self.evidence]), author == who(caller.name))

    def is_shared_with(self, caller: Caller) -> bool:
        return self.owner == caller.name or self.scope != "user" or caller.name in self.readers


class Recalled(NamedTuple):
    memory: Memory
    status: MemoryStatus
    stale: bool = False

    def row(self) -> Row:
        memory = self.memory
        always = {
            "id": memory.id,
            "kind": memory.kind,
            "text": memory.text,
            "at": memory.at,
            "stale": self.stale,
            "status": self.status,
            "origin": memory.origin,
            "owner": who(memory.owner),
            "scope": memory.scope,
        }
        if_any = {
            "entity": memory.entity_name,
            "entity_id": memory.entity,
            "task": memory.task,
            "readers": memory.readers,
            "expires": memory.expires,
            "run": memory.run,
            "evidence": memory.evidence,
            "edges": [edge.as_hop() for edge in memory.support.edges],
            "approved_by": memory.approval and who(memory.approval.by),
            "supersedes": memory.supersedes,
            "corrected_by": memory.corrected_by,
            "superseded_by": memory.superseded_by,
        }
        shown = always | {name: value for name, value in if_any.items() if value}
        return {name: to_json(value) for name, value in shown.items()}


def as_read(view: View, memories: Sequence[Memory]) -> list[Recalled]:
    """Those that the caller may read, newest first, each as it stands now."""
    caller = view.caller
    permitted = [each for each in memories if caller.principal is None or each.is_shared_with(caller)]
    if not caller.access.unrestricted:
        rules = fingerprint(caller.access)
        permitted = [each for each in permitted if each.answer is None or each.answer.access == rules]
    ended = {task.id: task.ended for task in visible_tasks(view, {m.task for m in permitted if m.task})}
    found = [
        Recalled(
            memory,
            _status(memory, view.now, bool(ended.get(memory.task or ""))),
            memory.kind == "finding" and (standing == "stale" or bool(memory.answer and memory.answer.stale)),
        )
        for memory, standing in zip(
            permitted, standings(view, [m.read_by(caller) for m in permitted]), strict=True
        )
        if standing != "hidden" and (memory.task is None or memory.task in ended)
    ]
    return sorted(found, key=lambda each: (each.memory.at, each.memory.id), reverse=True)


def memory_named(view: View, memory_id: str) -> Recalled:
    stored = Memory.get(unfiltered_records(view), memory_id)
    if found := as_read(view, [stored] if stored else []):
        return found[0]
    raise Refusal(f"There is no memory '{memory_id}'. The recall tool gives their ids.")


def recall(
    view: View,
    subjects: Collection[str] | None,
    *,
    kind: MemoryKind | None = None,
    task: str | None = None,
    history: bool = False,
) -> list[Recalled]:
    """What is in force for this caller, and in this task. With `history`, whatever they may read."""

    def applies(memory: Memory) -> bool:
        # The store's owner may read everyone's preferences, but mustn't be taken to hold them.
        mine = memory.kind != "preference" or memory.is_shared_with(view.caller)
        return mine and memory.task in (None, task)

    stored = [
        each for each in Memory.read(unfiltered_records(view), subjects=subjects) if kind in (None, each.kind)
    ]
    if history:
        return as_read(view, [each for each in stored if task is None or each.task in (None, task)])
    return [each for each in as_read(view, list(filter(applies, stored))) if each.status == "active"]


def _status(memory: Memory, now: datetime, task_ended: bool) -> MemoryStatus:
    if memory.superseded_by:
        return "superseded"
    if memory.expires and memory.expires <= now:
        return "expired"
    if task_ended:
        return "ended"
    return "unapproved" if memory.awaits_approval else "active"
