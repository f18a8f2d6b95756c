"""The keys of a pack file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from hopline.core.errors import did_you_mean
from hopline.core.forbidden_edges import ForbiddenEdge
from hopline.core.limits import Limits
from hopline.packs.parameters import Parameter, Section
from hopline.tools.definition import MOST_ROWS
from hopline.traversal.plans.language import Plan, Start, Steps, as_list
from hopline.traversal.relations import Relation

MOST_OFFERED = 12
_KINDS = ("plan", "plans", "function", "cypher")

Words = Annotated[tuple[str, ...], BeforeValidator(as_list)]


class Term(Section):
    """A label or a relation type."""

    description: str = ""
    words: Words = ()
    """What people call it."""
    volatile: Words = ()
    """Properties that go stale quickly."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return given if isinstance(given, Mapping) else {"description": given or ""}


class Vocabulary(Section):
    labels: dict[str, Term] = {}
    relations: dict[str, Term] = {}
    scales: dict[str, list[Any]] = {}


class Phrasing(Section):
    question: str
    arguments: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"question": given} if isinstance(given, str) else given


class Query(Section):
    question: str
    query: str


class PackPlan(Plan):
    limit: int | None = Field(None, ge=0, le=MOST_ROWS)
    """Keep only the top few, by design."""
    default_start: Start | None = None
    """Where to start if `start` is a parameter that was left out."""
    related: dict[str, Steps] = {}
    optional: bool = False
    """The tool is offered even where the graph lacks this plan's relations."""


class ToolEntry(Section):
    description: str = Field(min_length=1)
    parameters: dict[str, Parameter] = {}
    limits: Limits = Limits()
    examples: list[Phrasing] = []
    sentence: str | None = None
    empty: str | None = None
    needs: list[Words] | None = None
    plan: dict[str, Any] | None = None
    plans: dict[str, dict[str, Any]] | None = Field(None, min_length=1, max_length=16)
    rows: str | None = None
    function: str | None = None
    cypher: str | dict[str, str] | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1:
            raise ValueError(f"a tool has exactly one of: {', '.join(_KINDS)}")
        if self.rows is not None and self.rows not in (self.plans or ()):
            raise ValueError(f"rows names one of its plans. {did_you_mean(self.rows, self.plans or ())}")
        return self

    @property
    def templates(self) -> dict[str, Any]:
        """Its plans by name, as they were written. A lone plan has an empty name."""
        return self.plans or ({} if self.plan is None else {"": self.plan})

    @property
    def row_plan(self) -> str | None:
        """The plan whose rows are the result's: the one named, or else the first that isn't only figures."""
        if self.plans is None:
            return None if self.plan is None else ""
        return self.rows or next((name for name, plan in self.plans.items() if _lists(plan)), None)

    @property
    def is_paged(self) -> bool:
        if not self.templates:
            return True
        plan = None if self.row_plan is None else self.templates[self.row_plan]
        return plan is not None and _lists(plan) and plan.get("limit") is None

    @property
    def subject(self) -> str | None:
        """The parameter that a result holds as its `entity`."""
        return next(
            (name for name, each in self.parameters.items() if each.type == "entity" and not each.many), None
        )


def _lists(plan: Mapping[str, Any]) -> bool:
    return bool(plan.get("group_by")) or not plan.get("aggregates")


class PackFile(Section):
    name: str | None = None
    description: str = ""
    prompt: str = ""
    vocabulary: Vocabulary = Field(default_factory=lambda: Vocabulary.model_construct())
    impact: list[Relation] = []
    forbid: list[ForbiddenEdge] = []
    examples: list[str] = []
    cypher_examples: list[Query] = []
    offer: list[str] | None = Field(None, min_length=1, max_length=MOST_OFFERED)
    tools: dict[str, ToolEntry] = {}
