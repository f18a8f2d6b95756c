"""Tasks that several agents share. Every change is a compare-and-set, so a task has one owner at a time."""

from __future__ import annotations

from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from typing import Any, Literal

from hopline.core.errors import Refusal
from hopline.core.policy import Caller
from hopline.core.results import Row
from hopline.core.values import to_json
from hopline.knowledge.kinds import TaskStatus
from hopline.knowledge.record_models import Keyed, RecordPart, digest, new_id, until_settled
from hopline.knowledge.rights import may_review, who
from hopline.knowledge.support import Support, Written, gather, readable
from hopline.traversal.view import View, unfiltered_records

MOST_ENTRIES = 200


class TaskClaim(RecordPart):
    principal: str | None
    agent: str | None = None
    """Tells apart agents that share a principal."""
    until: datetime

    def __str__(self) -> str:
        return f"{self.agent} ({who(self.principal)})" if self.agent else who(self.principal)


class TaskEntry(RecordPart):
    """An output, or a note that was left at a hand-off."""

    text: str
    by: str
    at: datetime
    support: Support
    accepted: bool = False

    def read_by(self, caller: Caller) -> Written:
        name = who(caller.name)
        return Written(self.support, self.text, self.by == name or self.by.endswith(f" ({name})"))


class StoredTask(Keyed):
    KIND = "task"

    title: str
    entity: str | None = None
    creator: str | None
    at: datetime
    support: Support
    revision: int = 1
    """Counts changes. Unlike the record's own, it is the same after an export and a load."""
    claim: TaskClaim | None = None
    ended: Literal["done", "cancelled"] | None = None
    outputs: list[TaskEntry] = []
    notes: list[TaskEntry] = []

    def read_by(self, caller: Caller) -> Written:
        return Written(self.support, self.title, self.creator == caller.name)

    def status(self, now: datetime) -> TaskStatus:
        return self.ended or ("claimed" if self.claim and self.claim.until > now else "open")


def visible_tasks(view: View, ids: Collection[str] | None = None) -> list[StoredTask]:
    """Oldest first."""
    found = StoredTask.read(unfiltered_records(view), ids=ids) if ids is None or ids else []
    shown = readable(view, [task.read_by(view.caller) for task in found])
    return sorted((t for t, ok in zip(found, shown, strict=True) if ok), key=lambda task: (task.at, task.id))


def task_named(view: View, task_id: str) -> StoredTask:
    task = StoredTask.get(unfiltered_records(view), task_id)
    if task is None or not readable(view, [task.read_by(view.caller)])[0]:
        raise Refusal(f"There is no task '{task_id}'. The tasks tool lists them.")
    return task


def create(view: View, title: str, entity: str | None, key: str | None) -> StoredTask:
    task_id, request = new_id("t", view.caller, key), digest([title, entity])

    def attempt() -> StoredTask:
        if key is not None and (first := StoredTask.earlier(unfiltered_records(view), task_id, request)):
            return task_named(view, first.id)
        about = view.resolve(entity).ref.id if entity else None
        task = StoredTask(
            id=task_id,
            request=request,
            title=title,
            entity=about,
            creator=view.caller.name,
            at=view.now,
            support=gather(view, title, [about] if about else []),
        )
        unfiltered_records(view).write([task.record()])
        return task

    return until_settled(attempt)


class TaskChange:
    """One caller's change to a task. Each method checks that it is theirs to make, and then stores it."""

    def __init__(self, view: View, task_id: str, agent: str | None, revision: int | None) -> None:
        self._view, self._id, self._agent, self._revision = view, task_id, agent, revision

    def claim(self, seconds: float) -> StoredTask:
        def take(task: StoredTask) -> None:
            # Not even for its holder: two processes of one principal look the same from here.
            if task.claim and task.status(self._view.now) == "claimed":
                raise Refusal(f"Task {task.id} is claimed by {task.claim} until {to_json(task.claim.until)}.")
            task.claim = self._claim_for(self._view.caller.name, self._agent, seconds)

        return self._apply(take)

    def renew(self, seconds: float) -> StoredTask:
        def extend(task: StoredTask) -> None:
            self._holder(task).until = self._view.now + timedelta(seconds=seconds)

        return self._apply(extend)

    def hand_off(
        self, principal: str | None, agent: str | None, seconds: float, note: str | None
    ) -> StoredTask:
        def give(task: StoredTask) -> None:
            self._write(task.notes, self._holder(task), note)
            task.claim = self._claim_for(principal or self._view.caller.name, agent, seconds)

        return self._apply(give)

    def release(self, note: str | None) -> StoredTask:
        def let_go(task: StoredTask) -> None:
            self._write(task.notes, self._holder(task), note)
            task.claim = None

        return self._apply(let_go)

    def submit(self, output: str | None, *, finish: bool) -> StoredTask:
        def add(task: StoredTask) -> None:
            self._write(task.outputs, self._holder(task), output)
            task.ended = "done" if finish else None

        return self._apply(add)

    def accept(self, number: int) -> StoredTask:
        def mark(task: StoredTask) -> None:
            self._require_creator(task, "accept its outputs")
            outputs = _readable_entries(self._view, task.outputs)
            if number > len(outputs):
                raise Refusal(f"Task {task.id} has no output {number}.")
            outputs[number - 1].accepted = True

        return self._apply(mark, even_if_ended=True)

    def cancel(self) -> StoredTask:
        def end(task: StoredTask) -> None:
            self._require_creator(task, "cancel it")
            task.ended, task.claim = "cancelled", None

        return self._apply(end)

    def _apply(self, change: Callable[[StoredTask], None], *, even_if_ended: bool = False) -> StoredTask:
        def attempt() -> StoredTask:
            task = task_named(self._view, self._id)
            if self._revision not in (None, task.revision):
                raise Refusal(
                    f"Task {task.id} is at revision {task.revision}, not {self._revision}. "
                    "Read it again with the tasks tool."
                )
            if task.ended and not even_if_ended:
                raise Refusal(f"Task {task.id} is {task.ended}.")
            change(task)
            task.revision += 1
            unfiltered_records(self._view).write([task.record()])
            return task

        return until_settled(attempt)

    def _claim_for(self, principal: str | None, agent: str | None, seconds: float) -> TaskClaim:
        return TaskClaim(principal=principal, agent=agent, until=self._view.now + timedelta(seconds=seconds))

    def _holder(self, task: StoredTask) -> TaskClaim:
        if task.claim is None or task.status(self._view.now) != "claimed":
            raise Refusal(
                f"Nobody holds task {task.id}{': its claim ran out' if task.claim else ''}. Claim it first."
            )
        if (task.claim.principal, task.claim.agent) != (self._view.caller.name, self._agent):
            raise Refusal(f"Task {task.id} is held by {task.claim}.")
        return task.claim

    def _require_creator(self, task: StoredTask, doing: str) -> None:
        if task.creator != self._view.caller.name and not may_review(self._view.caller):
            raise Refusal(f"Only the creator of task {task.id}, or a reviewer, may {doing}.")

    def _write(self, entries: list[TaskEntry], holder: TaskClaim, text: str | None) -> None:
        if not text:
            return
        if len(entries) >= MOST_ENTRIES:
            raise Refusal(f"A task holds at most {MOST_ENTRIES} outputs, and as many notes. Start another.")
        entries.append(
            TaskEntry(text=text, by=str(holder), at=self._view.now, support=gather(self._view, text))
        )


def task_row(view: View, task: StoredTask) -> Row:
    status = task.status(view.now)
    claim = task.claim if status in ("claimed", "done") else None
    outputs, notes = (_readable_entries(view, entries) for entries in (task.outputs, task.notes))
    row: dict[str, Any] = {
        "task": task.id,
        "title": task.title,
        "entity": task.entity,
        "status": status,
        "revision": task.revision,
        "owner": claim and who(claim.principal),
        "agent": claim and claim.agent,
        "until": claim.until if claim and status == "claimed" else None,
        "creator": who(task.creator),
        "at": task.at,
        "outputs": [
            {"number": number, "text": each.text, "by": each.by, "at": each.at, "accepted": each.accepted}
            for number, each in enumerate(outputs, 1)
        ],
        "notes": [{"text": each.text, "by": each.by, "at": each.at} for each in notes],
    }
    return {name: to_json(value) for name, value in row.items()}


def _readable_entries(view: View, entries: list[TaskEntry]) -> list[TaskEntry]:
    shown = readable(view, [entry.read_by(view.caller) for entry in entries])
    return [entry for entry, ok in zip(entries, shown, strict=True) if ok]
