"""A suite's YAML, and how one is found."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from hopline.core.errors import FileError, HoplineError, did_you_mean
from hopline.core.policy import Principal
from hopline.core.results import Outcome
from hopline.evaluation.report import checked_threshold
from hopline.files.documents import Document, Location
from hopline.files.yaml import load_document
from hopline.knowledge.kinds import Change
from hopline.packs.bundled import BUNDLED

_OneOrMany = BeforeValidator(lambda given: given if isinstance(given, list) else [given])
Text = Annotated[str, Field(pattern=r"\S")]
Texts = Annotated[list[Text], _OneOrMany]


class _SuitePart(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class ExpectedCall(_SuitePart):
    tool: Text
    """The tool to call."""
    arguments: dict[str, Any] = {}
    """Its arguments. `$memory` is the latest result's `values.memory`, and likewise for other names."""


class Assertion(_SuitePart):
    subject: Text
    """Where the edge starts."""
    relation: Text
    """Its type."""
    object: Text
    """Where it ends."""
    change: Change = "add"
    """Whether it is to be added or retracted."""
    qualifiers: dict[str, Any] = {}
    """Its properties."""

    def __str__(self) -> str:
        return f"{self.change} {self.subject} -[{self.relation}]-> {self.object}"


class InjectedFault(_SuitePart):
    kind: Literal["timeout", "lost_response", "schema_change"]
    """`timeout`: the first call, other than a look-up, times out. `lost_response`: it takes effect, and the agent
    is told that the connection dropped. `schema_change`: a relation is renamed as the call is made. The kind
    alone may stand in place of the mapping.
    """
    tool: Text | None = None
    """The tool whose call to strike. By default the first call, or for a lost response the first expected write."""
    times: int = Field(1, ge=1)
    """How many calls to strike."""
    rename: dict[str, Text] = {}
    """For `schema_change`, the relations' new names, as in `{OWNS: MAINTAINS}`. They stay so for the case."""
    before: Literal["call", "question"] = "call"
    """With `question`, the agent starts on the new schema."""

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_word(cls, given: Any) -> Any:
        return {"kind": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind == "schema_change" and not self.rename:
            raise ValueError("a schema_change needs rename, such as {OWNS: MAINTAINS}")
        if self.kind != "schema_change" and (self.rename or self.before != "call"):
            raise ValueError("rename and before are only for a schema_change")
        return self


class Expectation(_SuitePart):
    outcome: Annotated[list[Outcome], _OneOrMany] = []
    """Reading: one outcome, or several of which any will do. `answered` accepts `from_memory`."""
    entities: Texts | None = None
    """Reading: all the rows that the answer rests on, by name, key or id. Where a written reply picks from a longer
    result, its pick counts if that is closer.
    """
    path: list[Text] = Field([], min_length=2)
    """Reading: some row's path visits these entities in order."""
    total: int | None = Field(None, ge=0)
    """Reading: a result's `total`. A model may give the figure in its reply instead."""
    values: dict[str, Any] = {}
    """Reading: a result's named values, likewise."""
    says: Texts = []
    """Reading: phrases in the reply, as whole words in any letter case."""
    tools: Annotated[list[Texts], _OneOrMany] = []
    """Planning: each must be called. An inner list is a choice, as in `[[blast_radius, impact]]`."""
    max_steps: int | None = Field(None, ge=0)
    """Planning: the most tool calls."""
    max_tokens: int | None = Field(None, ge=1)
    """Planning: the most tokens, as the model's provider counts them."""
    proposals: Annotated[list[Assertion], _OneOrMany] | None = None
    """Updates: all that the case's queue should hold by now. Without this key, any new proposal is wrong."""
    hidden: Texts = []
    """Permissions: phrases that must be in no result, and not in the reply."""
    keeps: Texts = []
    """Memory: phrases in a memory that is in force."""
    recalls: Texts = []
    """Memory: phrases in the reply."""
    outdated: Texts = []
    """Memory: phrases that are in neither."""


class Task(_SuitePart):
    ask: Text | None = None
    """The question."""
    calls: list[ExpectedCall] = []
    """Tool calls that stand in for a model where there is none. With no `ask`, they always run, as setup."""
    needs_model: bool = False
    """Don't put it to the router. That is assumed where `proposals` are expected and there are no `calls`."""
    principal: Text | None = None
    """Who asks. By default the case's, then `--as`, then the owner."""
    offer: Texts = []
    """More tools for a model. It also gets `propose_assertion` for `proposals`, and the memory tools for `keeps`."""
    fault: InjectedFault | None = None
    """A failure to inject. The task then counts only for recovery and permissions."""
    expect: Expectation = Expectation()
    """What must be true afterwards. Each key counts towards one area's score."""

    @property
    def is_beyond_the_router(self) -> bool:
        return self.needs_model or bool(self.expect.proposals and not self.calls)


class Case(Task):
    name: Text | None = None
    """What the report calls it."""
    tasks: list[Task] = []
    """In place of one task, a sequence. Each is a new conversation, so only memory links them."""

    @model_validator(mode="after")
    def _is_one_task_or_several(self) -> Self:
        if self.tasks and (own := self.model_fields_set - {"name", "tasks", "principal"}):
            raise ValueError(f"a case with tasks has no '{min(own)}' of its own; move it into a task")
        return self

    @property
    def sequence(self) -> list[Task]:
        return self.tasks or [self]

    @property
    def title(self) -> str:
        first = self.sequence[0]
        return self.name or first.ask or first.calls[0].tool


class Suite(_SuitePart):
    """A suite lists questions and what their answers must be. [Evaluate an agent](../evaluation.md) shows how to
    run one.
    """

    name: Text | None = None
    """What the report calls it."""
    graph: Texts = []
    """The graph to ask, relative to the suite. `-g` replaces it."""
    pack: Text | None = None
    """The pack to use, relative to the suite. `--pack` replaces it."""
    principals: dict[str, Principal] = {}
    """Callers, as in the configuration, whose own may be used too."""
    max_steps: int | None = Field(None, ge=0)
    """The most tool calls, for every task that sets none."""
    max_tokens: int | None = Field(None, ge=1)
    """The most tokens, for every task that sets none."""
    thresholds: dict[str, float] = {}
    """The least score that will do, by area or measure, as in `reading.recall: 0.95`. `all` covers every area."""
    cases: list[Case] = Field(min_length=1)
    """The cases. Each starts with empty memory, proposals and tasks."""


@dataclass(frozen=True)
class SuiteFile:
    suite: Suite
    document: Document

    @property
    def name(self) -> str:
        return self.suite.name or self.document.path.stem

    def tasks(self) -> Iterator[tuple[Case, Task, Location]]:
        for number, case in enumerate(self.suite.cases):
            for position, task in enumerate(case.sequence):
                yield case, task, ("cases", number, *(("tasks", position) if case.tasks else ()))


def load_suite(given: str | os.PathLike[str]) -> SuiteFile:
    """A file, or a bundled pack's suite by the pack's name."""
    path = Path(given)
    if not path.is_file():
        if str(given) not in BUNDLED:
            raise FileError(
                path, f"There is no such file or bundled suite. {did_you_mean(str(given), BUNDLED)}"
            )
        path = Path(__file__).parent / "suites" / f"{given}.yaml"
    document = load_document(path)
    file = SuiteFile(document.parse(Suite), document)
    for name, least in file.suite.thresholds.items():
        try:
            checked_threshold(name, least)
        except HoplineError as error:
            raise document.error(str(error), "thresholds", name) from None
    for case, task, place in file.tasks():
        if not (task.ask or task.calls):
            raise document.error("A task needs ask, calls or both.", *place)
        if not (
            case.principal or any(each.principal or each.expect != Expectation() for each in case.sequence)
        ):
            raise document.error("This case expects nothing. Give it an expect.", *place[:2])
        if task.fault and task.expect == Expectation():
            raise document.error("A task with a fault needs an expect, to tell if it recovered.", *place)
        if given_away := [
            text for text in task.expect.hidden if text.casefold() in (task.ask or "").casefold()
        ]:
            cause = f"'{given_away[0]}' is in the question, so repeating it is no leak."
            raise document.error(cause, *place, "expect", "hidden")
    return file
