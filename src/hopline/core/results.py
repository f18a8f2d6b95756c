"""What a call and a question give back. `model_dump(mode="json")` is the public JSON."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, SkipValidation

from hopline.core.errors import Refusal
from hopline.core.names import NodeRef

Outcome = Literal["answered", "from_memory", "not_in_graph", "unknown_entity", "ambiguous", "refused"]
Reason = Literal["row_limit", "depth_limit", "node_limit", "timeout", "token_budget"]
Row = dict[str, Any]
"""JSON values. A row about a node has `id`, `name`, `label`, `hops` and `path`.

A hop of a path has `source`, `type`, `target`, `source_id` and `target_id`. It has `inferred: true` if no source
declares it, and `asynchronous: true` if it runs through a queue.
"""

UNANSWERED: frozenset[Outcome] = frozenset({"unknown_entity", "ambiguous", "refused"})


class Candidate(BaseModel):
    id: str
    name: str
    label: str


class Citation(BaseModel):
    """Where one hop of a result was asserted."""

    source_id: str
    type: str
    target_id: str
    file: str
    """Relative to the folder that was loaded."""
    line: int | None = None
    """None where the format has no lines."""
    inferred: bool = False
    """Whether Hopline worked the edge out from an address or a convention, and no file declares it."""
    via: str | None = None
    """The setting or convention that gave the edge, such as `REDIS_ADDR`. Never its value."""


class Result(BaseModel):
    """The outcome of one tool call."""

    tool: str = ""
    outcome: Outcome = "answered"
    # Copying a thousand rows to validate them would cost more than the walk that found them.
    rows: SkipValidation[list[Row]] = Field(default_factory=list)
    values: dict[str, Any] = Field(default_factory=dict)
    total: int = 0
    total_exact: bool = True
    truncated: bool = False
    reason: Reason | None = None
    hint: str | None = None
    message: str | None = None
    candidates: list[Candidate] = Field(default_factory=list)
    citations: list[Citation] = Field(default_factory=list)
    """For each distinct hop in the rows, where that edge was asserted: up to five places, declarations first."""
    graph_version: int = 0
    loaded_at: str | None = None
    """When the source that has waited longest was last loaded."""
    elapsed_ms: float = 0.0

    def cut(self, reason: Reason, hint: str) -> Self:
        """Report a bound that was hit. The first is the `reason`, and every one adds to the `hint`."""
        self.truncated = True
        self.reason = self.reason or reason
        self.hint = f"{self.hint} {hint}" if self.hint else hint
        if reason in ("node_limit", "timeout"):
            self.total_exact = False
        return self


class Step(BaseModel):
    """One tool call on the way to an answer."""

    tool: str
    arguments: dict[str, Any]
    result: Result


class Statement(BaseModel):
    """One sentence, list item or table row of an answer, and how far it was checked."""

    text: str
    status: Literal["rendered", "matched", "unchecked"]
    """`rendered`: Hopline wrote it from the results. `matched`: its names and values belong together in them.
    `unchecked`: the model's own words."""


class Suggestion(BaseModel):
    """A question to ask next, with the call that answers it."""

    question: str
    tool: str
    arguments: dict[str, Any]


class Answer(BaseModel):
    """The reply to a question, with the calls that it rests on."""

    outcome: Outcome
    text: str
    grounded: bool = True
    fallback: bool = False
    model: str | None = None
    steps: list[Step] = Field(default_factory=list)
    statements: list[Statement] = Field(default_factory=list)
    """All of `text`, in order."""
    caveats: list[str] = Field(default_factory=list)
    """Hopline's own sentences on what is empty, cut, stale, unverified or inferred. They are in `text` too."""
    suggestions: list[Suggestion] = Field(default_factory=list)
    """What to ask next, best first."""
    run: str | None = None
    """Names this question's lines in the audit log."""
    stopped: str | None = None
    """Why the search ended early, if it did."""
    query: str | None = None
    """The Cypher that produced the answer, taken from the steps."""
    remembered_at: str | None = None
    """When an answer from memory was first given."""
    output: Any = None
    """The instance of `output_type`, where one was asked for."""


class Unresolved(Refusal):
    """A name matches no node, or several."""

    def __init__(self, outcome: Outcome, message: str, candidates: Iterable[NodeRef] = ()) -> None:
        super().__init__(message)
        self.outcome = outcome
        self.candidates = [Candidate(**node.as_json()) for node in candidates]
