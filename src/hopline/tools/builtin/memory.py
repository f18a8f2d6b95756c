"""`remember`, `recall`, `correct` and `forget`."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from hopline.core.names import NodeRef, fold
from hopline.core.results import Result, Row
from hopline.knowledge.kinds import MemoryKind, MemoryScope
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import Arguments, EntityName, Paged, Tool, examples
from hopline.tools.write_arguments import Id, Passages, Prose, its_message
from hopline.traversal.view import View

if TYPE_CHECKING:
    from hopline.knowledge.memory_records import Recalled
    from hopline.knowledge.memory_writes import MemoryDraft

_MOST_SAID = 3
_UNREMARKABLE = ("active", "stated", "answer")

MemoryId = Annotated[Id, Field(description="The id that recall gave.")]


class CitedEdge(Arguments):
    """A hop of a row's path fits as it is."""

    source: EntityName
    """Where the arrow starts."""
    type: str
    """The edge's type."""
    target: EntityName
    """Where the arrow points."""
    source_id: str | None = None
    """The id of the source. It is used in place of `source`, which may be ambiguous."""
    target_id: str | None = None
    """The id of the target, likewise."""


class _Stating(Arguments):
    text: Prose = Field(description="What to remember, in a sentence or two.")
    evidence: Passages = Field([], description="Passages that it rests on, such as the user's own words.")
    edges: list[CitedEdge] = Field([], max_length=100, description="Edges of the graph that it rests on.")
    inferred: bool = Field(False, description="True if this is your own conclusion, and nobody stated it.")
    expires: datetime | None = Field(None, description="When it stops applying, in ISO 8601.")

    def statement(self) -> MemoryDraft:
        from hopline.knowledge.memory_writes import MemoryDraft

        edges = [(e.source_id or e.source, e.type, e.target_id or e.target) for e in self.edges]
        return MemoryDraft(self.text, self.evidence, edges, self.inferred, self.expires)


class RememberArguments(_Stating):
    entity: EntityName | None = Field(None, description="What it is about. A finding needs one.")
    kind: MemoryKind = Field(
        "finding",
        description="finding: about an entity. episode: what was asked and done. procedure: how to do something. "
        "preference: how the user wants things done, or a task's constraint.",
    )
    scope: MemoryScope | None = Field(
        None, description="Whom it is for. By default this user, or the task if given."
    )
    task: Id | None = Field(None, description="The id of the task that it ends with.")
    readers: list[Id] = Field([], max_length=100, description="Other principals who may read it.")


class RecallArguments(Paged):
    entity: EntityName | None = Field(None, description="Only what is about this entity.")
    kind: MemoryKind | None = Field(None, description="Only this kind.")
    text: str | None = Field(None, description="Only records that contain these words.")
    task: Id | None = Field(None, description="Also what is kept for this task.")
    history: bool = Field(False, description="Also what is superseded, expired or not yet approved.")


class CorrectArguments(_Stating):
    memory: MemoryId


class ForgetArguments(Arguments):
    memory: MemoryId


def remember(view: View, given: RememberArguments) -> Result:
    from hopline.knowledge import memory_writes

    kept = memory_writes.remember(
        view,
        given.kind,
        given.entity,
        given.statement(),
        scope=given.scope,
        task=given.task,
        readers=given.readers,
    )
    return _stored(kept)


def correct(view: View, given: CorrectArguments) -> Result:
    from hopline.knowledge import memory_writes

    return _stored(memory_writes.correct(view, given.memory, given.statement()))


def forget(view: View, given: ForgetArguments) -> Result:
    from hopline.knowledge import memory_writes

    gone = memory_writes.forget(view, given.memory)
    return Result(values={"forgotten": gone}, message=f"Forgot {given.memory}, with its history.")


def recall(view: View, given: RecallArguments) -> Result:
    from hopline.knowledge import memory_records

    about = view.resolve(given.entity).ref if given.entity else None
    found = memory_records.recall(
        view, about and [about.id], kind=given.kind, task=given.task, history=given.history
    )
    if wanted := fold(given.text or "").split():
        found = [each for each in found if all(word in fold(each.memory.text) for word in wanted)]
    return report_bounds(recalled(found, given, about), view, given, narrow="entity or kind")


def recalled(found: list[Recalled], given: RecallArguments, about: NodeRef | None) -> Result:
    rows = [each.row() for each in found[given.offset : given.offset + given.limit]]
    result = Result(outcome="from_memory", rows=rows, total=len(found))
    if about:
        result.values["entity"] = about.as_json()
    if not found:
        result.outcome = "not_in_graph"
        what = f"No {given.kind}" if given.kind else "Nothing"
        result.message = f"{what} is remembered{f' about {about.name}' if about else ''}."
    elif any(row["stale"] for row in rows):
        result.hint = "The graph has changed under a stale finding: ask the graph again before relying on it."
    return result


def _stored(kept: Recalled) -> Result:
    memory = kept.memory
    message = f"Kept as {memory.kind} {memory.id}."
    if kept.status == "unapproved":
        message += (
            f" It is inferred, so it is inactive until a person runs: hopline review approve {memory.id}"
        )
    return Result(rows=[kept.row()], total=1, values={"memory": memory.id}, message=message)


def quoted(rows: Sequence[Row], total: int) -> str:
    """Recalled rows in words, each with its date and whatever makes it doubtful."""

    def said(row: Row) -> str:
        doubts = [each for each in (row["status"], row["origin"]) if each not in _UNREMARKABLE]
        marks = [row["at"][:10], *(["stale"] if row["stale"] else []), *doubts]
        return f"“{row['text']}” ({', '.join(marks)})"

    rest = [f"{total - len(rows):,} more"] if total > len(rows) else []
    return "; ".join([*map(said, rows), *rest])


def _recall_sentence(result: Result) -> str:
    about = f" about {result.values['entity']['name']}" if "entity" in result.values else ""
    return f"Remembered{about}: {quoted(result.rows[:_MOST_SAID], result.total)}."


TOOLS = (
    Tool(
        "remember",
        "Keep something for later conversations. It changes no fact. Keep as a finding only what the graph showed.",
        RememberArguments,
        remember,
        sentence=its_message,
        writes=True,
    ),
    Tool(
        "recall",
        "What was remembered earlier. It is not the graph: check a finding with another tool, and trust no stale one.",
        RecallArguments,
        recall,
        examples=(
            *examples(
                "What do we remember about {entity}?",
                "What did we learn about {entity}?",
                "Recall {entity}",
                "Show the notes on {entity}",
                "What is in memory about {entity}?",
            ),
            *examples("What are my preferences?", kind="preference"),
            *examples("What did I ask before?", kind="episode"),
        ),
        sentence=_recall_sentence,
    ),
    Tool(
        "correct",
        "Replace a memory that is wrong. The old version stays in its history.",
        CorrectArguments,
        correct,
        sentence=its_message,
        writes=True,
    ),
    Tool(
        "forget",
        "Delete a memory and its history.",
        ForgetArguments,
        forget,
        sentence=its_message,
        writes=True,
    ),
)
