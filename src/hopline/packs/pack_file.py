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
from hopline.traversal.relations import DirectedRelation

MOST_OFFERED = 16
_KINDS = ("plan", "plans", "function", "cypher")

Words = Annotated[tuple[str, ...], BeforeValidator(as_list)]


class VocabularyEntry(Section):
    """A label or a relation type."""

    description: str = ""
    """What it means. This alone may stand in place of the mapping."""
    words: Words = ()
    """What people call it."""
    volatile: Words = ()
    """Properties that go stale quickly, and so are checked live."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return given if isinstance(given, Mapping) else {"description": given or ""}


class PackVocabulary(Section):
    labels: dict[str, VocabularyEntry] = {}
    """What each label means."""
    relations: dict[str, VocabularyEntry] = {}
    """What each relation means."""
    scales: dict[str, list[Any]] = {}
    """The order in which a text property sorts, as in `severity: [critical, high, low]`."""


class Phrasing(Section):
    question: str
    """A wording, with a `{slot}` for every required parameter. This alone may stand in place of the mapping."""
    arguments: dict[str, Any] = {}
    """The arguments that this wording fixes."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"question": given} if isinstance(given, str) else given


class Query(Section):
    question: str
    """A question in words."""
    query: str
    """The Cypher that answers it. A model is shown it only after it has run on the graph."""


class PackPlan(Plan):
    limit: int | None = Field(None, ge=0, le=MOST_ROWS)
    """Keep only the top few, by design. Without it, a tool that lists rows takes `limit` and `offset`."""
    default_start: Start | None = None
    """Where to start if `start` is a parameter that was left out."""
    related: dict[str, Steps] = {}
    """Steps by name, such as `owners: [OWNS]`. Each row gets the names that those steps reach from it."""
    optional: bool = False
    """Offer the tool even where the graph lacks this plan's relations. Its figures are then null."""


class ToolEntry(Section):
    description: str = Field(min_length=1)
    """What the tool gives. A model chooses by it."""
    parameters: dict[str, Parameter] = {}
    """Its parameters, by name. One with no `default` is required."""
    limits: Limits = Limits()
    """Bounds on its calls. These can only tighten the caller's."""
    examples: list[Phrasing] = []
    """Wordings by which `ask` finds the tool with no model."""
    sentence: str | None = None
    """The answer in words. Slots are parameters, values, `{total}`, `{names}`, and `{rows}` for names with their
    fields. `{total:part}` and `{total:person/people}` add a noun.
    """
    empty: str | None = None
    """The message where nothing matches. A tool that lists rows and has none is then `not_in_graph`."""
    needs: list[Words] | None = None
    """The relations, labels and properties that the graph must have. An inner list is any of several. By default,
    those of its plans.
    """
    plan: dict[str, Any] | None = None
    """The plan that it runs. A tool has exactly one of `plan`, `plans`, `function` and `cypher`."""
    plans: dict[str, dict[str, Any]] | None = Field(None, min_length=1, max_length=16)
    """Several plans by name, run in order under one node budget. Their aggregates go side by side in `values`."""
    rows: str | None = None
    """Which of `plans` gives the rows. By default, the first that has groups or no aggregates. Each other such plan
    is a value: up to 50 names, or rows if it has fields, or a single one with `limit: 1`.
    """
    function: str | None = None
    """The name of a function that was registered with `hopline.pack_function`."""
    cypher: str | dict[str, str] | None = None
    """One read-only statement, or one for each of `ladybug`, `falkordb`, `neo4j` and `default`."""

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
    """A pack is one YAML file that gives a domain its own tools. [Write a pack](../packs.md) shows how."""

    name: str | None = None
    """What the pack is called."""
    description: str = ""
    """What it is for."""
    prompt: str = ""
    """Added to a model's instructions."""
    vocabulary: PackVocabulary = Field(default_factory=lambda: PackVocabulary.model_construct())
    """The domain's labels and relations, and what people call them."""
    impact: list[DirectedRelation] = []
    """The relations that `impact` follows. Write `"TYPE:in"` where the arrow points at the dependant."""
    forbid: list[ForbiddenEdge] = []
    """Dependencies that fail `hopline risk`."""
    examples: list[str] = []
    """Whole questions to suggest."""
    cypher_examples: list[Query] = []
    """Examples for a model that has the `cypher` tool."""
    offer: list[str] | None = Field(None, min_length=1, max_length=MOST_OFFERED)
    """Up to 16 tools to offer a model, built-in ones among them. By default the pack's own, then built-in ones, up
    to 10.
    """
    tools: dict[str, ToolEntry] = {}
    """Its tools, by name. A built-in tool's name can't be reused."""
