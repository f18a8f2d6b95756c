"""`tasks`, `create_task`, `claim_task` and `update_task`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from hopline.core.phrases import listed
from hopline.core.results import Result
from hopline.knowledge.kinds import TaskStatus
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import Arguments, EntityName, Paged, Tool
from hopline.tools.sentences import total_of
from hopline.tools.write_arguments import Id, IdempotencyKey, Prose, its_message
from hopline.traversal.view import View

if TYPE_CHECKING:
    from hopline.knowledge.task_records import StoredTask

Agent = Annotated[Id | None, Field(description="Your name, where several agents share one principal.")]
Seconds = Annotated[float, Field(gt=0, le=7 * 86_400, description="How long the claim lasts, up to a week.")]


class TasksArguments(Paged):
    task: Id | None = Field(None, description="Only the task with this id.")
    status: TaskStatus | None = Field(None, description="Only tasks with this status.")


class CreateArguments(Arguments):
    title: Prose = Field(description="What is to be done.")
    entity: EntityName | None = Field(None, description="What it is about.")
    idempotency_key: IdempotencyKey = None


class ClaimArguments(Arguments):
    task: Id = Field(description="The task's id.")
    agent: Agent = None
    seconds: Seconds = 900


class UpdateArguments(ClaimArguments):
    revision: int = Field(
        description="The revision that you last saw. The update fails if the task has moved on."
    )
    action: Literal["renew", "submit", "finish", "hand_off", "release", "accept", "cancel"] = Field(
        description="Its holder may renew the claim, submit an output, finish, hand off or release. "
        "Its creator may accept an output or cancel."
    )
    """The holder may `renew` the claim for `seconds` from now, `submit` `text` as an output, `finish` the task with
    `text` as a last output, `hand_off` the claim to `to` or `to_agent`, or `release` it so that the task is open again.
    With those two, `text` is a note. The creator, or a reviewer, may `accept` one `output` or `cancel` the task."""
    text: Prose | None = Field(None, description="The output, or a note for whoever takes over.")
    to: Id | None = Field(None, description="The principal to hand off to. By default your own.")
    to_agent: Id | None = Field(None, description="The agent to hand off to.")
    output: int | None = Field(None, ge=1, description="The number of the output to accept.")

    @model_validator(mode="after")
    def _fits_the_action(self) -> Self:
        for name, actions in _USED_BY.items():
            if getattr(self, name) is not None and self.action not in actions:
                raise ValueError(f"{self.action} takes no '{name}'")
        needed = {"submit": ["text"], "accept": ["output"], "hand_off": ["to", "to_agent"]}.get(self.action)
        if needed and all(getattr(self, name) is None for name in needed):
            raise ValueError(f"{self.action} needs {' or '.join(map(repr, needed))}")
        return self


_USED_BY = {
    "text": ("submit", "finish", "hand_off", "release"),
    "to": ("hand_off",),
    "to_agent": ("hand_off",),
    "output": ("accept",),
}


def list_tasks(view: View, given: TasksArguments) -> Result:
    from hopline.knowledge.task_records import task_named, task_row, visible_tasks

    found = [task_named(view, given.task)] if given.task else visible_tasks(view)
    found = [task for task in found if given.status in (None, task.status(view.now))]
    rows = [task_row(view, task) for task in found[given.offset : given.offset + given.limit]]
    return report_bounds(Result(rows=rows, total=len(found)), view, given, narrow="status")


def create_task(view: View, given: CreateArguments) -> Result:
    from hopline.knowledge.task_records import create

    return _changed(view, create(view, given.title, given.entity, given.idempotency_key))


def claim_task(view: View, given: ClaimArguments) -> Result:
    from hopline.knowledge.task_records import TaskChange

    return _changed(view, TaskChange(view, given.task, given.agent, None).claim(given.seconds))


def update_task(view: View, given: UpdateArguments) -> Result:
    from hopline.knowledge.task_records import TaskChange

    change = TaskChange(view, given.task, given.agent, given.revision)
    match given.action:
        case "renew":
            task = change.renew(given.seconds)
        case "submit" | "finish":
            task = change.submit(given.text, finish=given.action == "finish")
        case "hand_off":
            task = change.hand_off(given.to, given.to_agent, given.seconds, given.text)
        case "release":
            task = change.release(given.text)
        case "accept":
            task = change.accept(given.output or 1)
        case "cancel":
            task = change.cancel()
    return _changed(view, task)


def _changed(view: View, task: StoredTask) -> Result:
    from hopline.knowledge.task_records import task_row

    row = task_row(view, task)
    holder = f" by {task.claim} until {row['until']}" if row["status"] == "claimed" else ""
    return Result(
        rows=[row],
        total=1,
        values={"task": task.id, "revision": task.revision},
        message=f"Task {task.id} is {row['status']}{holder}, at revision {task.revision}.",
    )


def _sentence(result: Result) -> str:
    titles = listed([f"“{row['title']}” ({row['status']})" for row in result.rows], result.total)
    return f"Found {total_of(result, 'task')}{f': {titles}' if result.rows else ''}."


TOOLS = (
    Tool(
        "tasks",
        "The shared tasks, oldest first, each with its status, owner, revision and outputs.",
        TasksArguments,
        list_tasks,
        sentence=_sentence,
    ),
    Tool(
        "create_task",
        "Add a task that any agent can claim.",
        CreateArguments,
        create_task,
        sentence=its_message,
        writes=True,
    ),
    Tool(
        "claim_task",
        "Become the one owner of an open task, until the claim runs out.",
        ClaimArguments,
        claim_task,
        sentence=its_message,
        writes=True,
    ),
    Tool(
        "update_task",
        "Change a task, provided that nobody else has since you read it.",
        UpdateArguments,
        update_task,
        sentence=its_message,
        writes=True,
    ),
)
