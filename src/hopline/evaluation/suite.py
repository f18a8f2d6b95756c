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


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Call(_Strict):
    tool: Text
    arguments: dict[str, Any] = {}


class Assertion(_Strict):
    subject: Text
    relation: Text
    object: Text
    change: Change = "add"
    qualifiers: dict[str, Any] = {}

    def __str__(self) -> str:
        return f"{self.change} {self.subject} -[{self.relation}]-> {self.object}"


class Fault(_Strict):
    kind: Literal["timeout", "lost_response", "schema_change"]
    tool: Text | None = None
    times: int = Field(1, ge=1)
    rename: dict[str, Text] = {}
    before: Literal["call", "question"] = "call"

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


class Expectation(_Strict):
    outcome: Annotated[list[Outcome], _OneOrMany] = []
    entities: Texts | None = None
    path: list[Text] = Field([], min_length=2)
    total: int | None = Field(None, ge=0)
    values: dict[str, Any] = {}
    says: Texts = []
    tools: Annotated[list[Texts], _OneOrMany] = []
    """Each must be called. An inner list is a choice."""
    max_steps: int | None = Field(None, ge=0)
    max_tokens: int | None = Field(None, ge=1)
    proposals: Annotated[list[Assertion], _OneOrMany] | None = None
    hidden: Texts = []
    keeps: Texts = []
    recalls: Texts = []
    outdated: Texts = []


class Task(_Strict):
    ask: Text | None = None
    calls: list[Call] = []
    """They stand in for a model where there is none. With no `ask`, they always run."""
    needs_model: bool = False
    principal: Text | None = None
    offer: Texts = []
    fault: Fault | None = None
    expect: Expectation = Expectation()

    @property
    def is_beyond_the_router(self) -> bool:
        return self.needs_model or bool(self.expect.proposals and not self.calls)


class Case(Task):
    name: Text | None = None
    tasks: list[Task] = []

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


class Suite(_Strict):
    name: Text | None = None
    graph: Texts = []
    pack: Text | None = None
    principals: dict[str, Principal] = {}
    max_steps: int | None = Field(None, ge=0)
    max_tokens: int | None = Field(None, ge=1)
    thresholds: dict[str, float] = {}
    cases: list[Case] = Field(min_length=1)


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
