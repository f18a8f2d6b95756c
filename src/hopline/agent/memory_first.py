"""Looks in memory before a question is answered, and keeps the answer afterwards.

A note never stands in for a walk. Only an answer that was kept for the same question does, and only after the
calls behind it have been made again and have given the same results. So memory can spare a model its turns, but
can't hide a change.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hopline.core.errors import EngineError, OutOfTime, Refusal
from hopline.core.names import NodeRef
from hopline.core.results import Answer, Step
from hopline.core.values import to_json
from hopline.engines.protocol import Conflict
from hopline.knowledge.answers import keep, named_in, proof_of, question_key, result_digest
from hopline.knowledge.memory_records import Recalled, recall
from hopline.knowledge.memory_settings import MemorySettings
from hopline.knowledge.record_models import digest
from hopline.tools.bounds import report_bounds
from hopline.tools.builtin.memory import RecallArguments, recalled
from hopline.tools.catalogue import may_use
from hopline.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from hopline.knowledge.memory_records import KeptAnswer

_RECALL, _REMEMBER = "recall", "remember"
_MOST_NOTES = 5


@dataclass
class FirstLook:
    toolbox: Toolbox
    question: str
    key: str
    answer: Answer | None = None
    """A kept answer that still holds."""
    steps: list[Step] = field(default_factory=list)
    """What else memory has that bears on the question, as calls of `recall`."""
    reusable: bool = True
    notes: str = ""
    """A digest of those records."""

    def finish(self, answer: Answer, settings: MemorySettings) -> Answer:
        """Adds what was recalled to a new answer, and keeps the answer if the settings say so."""
        if settings.keep_answers and _may(self.toolbox, _REMEMBER):
            self._keep(answer, settings.keep_days)
        unseen = [step for step in self.steps if step not in answer.steps]
        if answer.model is None and unseen:
            from hopline.questions.notes import add_notes

            # An answer that read or wrote memory itself has said all there is to say of it.
            if all(_only_reads(self.toolbox, step.tool) for step in answer.steps):
                add_notes(answer, self.question, unseen)
            else:
                unseen = []
        answer.steps = [*unseen, *answer.steps]
        if answer.outcome == "from_memory" and answer.remembered_at is None:
            rows = (row for step in answer.steps if step.tool == _RECALL for row in step.result.rows)
            answer.remembered_at = max((row["at"] for row in rows), default=None)
        return answer

    def _keep(self, answer: Answer, days: float) -> None:
        view = self.toolbox.view()
        calls = [step for step in answer.steps if step not in self.steps]
        fit = self.reusable and _is_worth_keeping(self.toolbox, answer, calls)
        # The answer matters more than keeping it.
        with suppress(OutOfTime, Refusal), self.toolbox.trail.write(self.toolbox.caller, "keep_answer"):
            keep(
                view,
                self.question,
                answer,
                proof_of(view, self.key, self.notes, calls) if fit else None,
                days,
            )


def look_first(
    toolbox: Toolbox,
    question: str,
    *,
    model: str | None = None,
    tools: Collection[str] | None = None,
    reuse: bool = True,
) -> FirstLook:
    """`tools` are those that the asker allows, if they named any. Without `reuse`, no answer is taken or kept."""
    key = question_key(question, model, toolbox.pack.name if toolbox.pack else None, tools)
    look = FirstLook(toolbox, question, key, reusable=reuse)
    if not _may(toolbox, _RECALL):
        return look
    view = toolbox.view()
    try:
        named = named_in(view, question)
        found = recall(view, ["", *(ref.id for ref in named)])
    except OutOfTime:
        return look
    found = [each for each in found if each.memory.is_shared_with(toolbox.caller)]
    notes = [each for each in found if each.memory.origin != "answer"]
    look.notes = digest([(each.memory.id, each.stale) for each in notes])
    for each in found if reuse else ():
        if (kept := each.memory.answer) and (kept.asked, kept.notes) == (key, look.notes):
            look.answer = _replayed(toolbox, each, kept, model)
            break
    if look.answer is None:
        look.steps = _notes(toolbox, notes, named, for_a_model=model is not None)
    return look


def _replayed(toolbox: Toolbox, found: Recalled, kept: KeptAnswer, model: str | None) -> Answer | None:
    steps = []
    for call in kept.calls:
        # The record may have come from an export, so it isn't trusted to hold only reads.
        if kept.stale or found.stale or not _only_reads(toolbox, call.tool):
            return None
        result = toolbox.call(call.tool, call.arguments)
        if result_digest(result) != call.result:
            _mark_stale(toolbox, found, kept)
            return None
        steps.append(Step(tool=call.tool, arguments=call.arguments, result=result))
    memory = found.memory
    return Answer(
        outcome="from_memory",
        text=memory.text,
        model=model,
        steps=[_step(toolbox, [found], RecallArguments(kind="finding"), None), *steps],
        remembered_at=to_json(memory.at),
    )


def _mark_stale(toolbox: Toolbox, found: Recalled, kept: KeptAnswer) -> None:
    kept.stale = True
    # The mark only spares the next replay, so a rival writer or a read-only store is no loss.
    recorded = toolbox.trail.write(toolbox.caller, "mark_stale", memory=found.memory.id)
    with suppress(Conflict, EngineError), recorded:
        toolbox.tenant.records.write([found.memory.record()])


def _notes(
    toolbox: Toolbox, notes: list[Recalled], named: Sequence[NodeRef], for_a_model: bool
) -> list[Step]:
    steps = [
        _step(toolbox, about, RecallArguments(entity=ref.id, limit=_MOST_NOTES), ref)
        for ref in named
        if (about := [each for each in notes if each.memory.entity == ref.id])
    ]
    general = [each for each in notes if each.memory.entity is None and for_a_model]
    for kind in ("preference", "procedure"):
        if of_kind := [each for each in general if each.memory.kind == kind]:
            steps.append(_step(toolbox, of_kind, RecallArguments(kind=kind, limit=2 * _MOST_NOTES), None))
    return steps


def _step(toolbox: Toolbox, found: list[Recalled], arguments: RecallArguments, about: NodeRef | None) -> Step:
    """A call of `recall` over records that have been read already, audited like any other."""
    view = toolbox.view()
    result = report_bounds(recalled(found, arguments, about), view, arguments)
    result.tool, result.graph_version = _RECALL, view.reader.version
    given = arguments.model_dump(exclude_defaults=True)
    toolbox.trail.call(toolbox.caller, given, result)
    return Step(tool=_RECALL, arguments=given, result=result)


def _is_worth_keeping(toolbox: Toolbox, answer: Answer, calls: Sequence[Step]) -> bool:
    sound = answer.outcome == "answered" and answer.grounded and not (answer.fallback or answer.stopped)
    return (
        sound
        and bool(calls)
        and all(_only_reads(toolbox, step.tool) and step.result.reason != "timeout" for step in calls)
    )


def _only_reads(toolbox: Toolbox, name: str) -> bool:
    """Of the graph, that is: keeping an answer changes what `recall` gives."""
    return name != _RECALL and name in toolbox.catalogue and not toolbox.catalogue[name].writes


def _may(toolbox: Toolbox, name: str) -> bool:
    return may_use(toolbox.caller, toolbox.catalogue[name])
