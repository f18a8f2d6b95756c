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
"""JSON values. `Result.rows` says which."""

UNANSWERED: frozenset[Outcome] = frozenset({"unknown_entity", "ambiguous", "refused"})


class Candidate(BaseModel):
    """An entity that an unknown or ambiguous name may have meant.

    Example:
        >>> [candidate.id for candidate in graph.call("impact", entity="chekout").candidates]
        ['Service:checkout']
    """

    id: str
    """Its id, which is never ambiguous, such as `Service:redis`."""
    name: str
    """Its name."""
    label: str
    """Its label."""


class Citation(BaseModel):
    """Where one hop of a result was asserted.

    Example:
        >>> citation = graph.call("impact", entity="stock-db", depth=1).citations[0]
        >>> citation.source_id, citation.target_id, citation.file, citation.line
        ('Service:stock', 'Service:stock-db', 'compose.yaml', 19)
    """

    source_id: str
    """Where the edge starts."""
    type: str
    """The edge's type."""
    target_id: str
    """Where the edge ends."""
    file: str
    """The file that asserts it, relative to the folder that was loaded."""
    line: int | None = None
    """The line in that file. None where the format has no lines."""
    inferred: bool = False
    """Whether Hopline worked the edge out from an address or a convention, and no file declares it."""
    via: str | None = None
    """The setting or convention that gave the edge, such as `REDIS_ADDR`. Never its value."""


class Result(BaseModel):
    """The outcome of one tool call.

    Example:
        >>> result = graph.call("impact", entity="stock-db", limit=2)
        >>> [row["name"] for row in result.rows], result.total, result.reason
        (['stock', 'checkout'], 5, 'row_limit')
        >>> result.rows[0]["path"][0]["type"], result.citations[0].file
        ('DEPENDS_ON', 'compose.yaml')
    """

    tool: str = ""
    """The tool that was called."""
    outcome: Outcome = "answered"
    """`answered`; `from_memory`; `not_in_graph`, which may be a gap in the graph and is no proof of safety;
    `unknown_entity` or `ambiguous`, with `candidates`; or `refused`, with a `message`.
    """
    # Copying a thousand rows to validate them would cost more than the walk that found them.
    rows: SkipValidation[list[Row]] = Field(default_factory=list)
    """One page of the matches, by hops and then name unless the tool ranks them. A row about a node has `id`,
    `name`, `label`, `hops` and `path`. A path is a list of hops, each with `source`, `type`, `target`,
    `source_id` and `target_id` in the stored direction. A hop has `inferred: true` if no source declares it, and
    `asynchronous: true` if it runs through a queue.
    """
    values: dict[str, Any] = Field(default_factory=dict)
    """Aggregates, and how the call was read, such as the relations that it followed."""
    total: int = 0
    """How many matches there are, on every page."""
    total_exact: bool = True
    """False where `total` is only a lower bound."""
    truncated: bool = False
    """Whether a bound was hit."""
    reason: Reason | None = None
    """The first bound that was hit: `row_limit`, `depth_limit`, `node_limit`, `timeout` or `token_budget`."""
    hint: str | None = None
    """How to get the rest, or a better result. It names every bound that was hit."""
    message: str | None = None
    """Why it was refused and what is allowed, or what the graph couldn't see."""
    candidates: list[Candidate] = Field(default_factory=list)
    """For an unknown or ambiguous name, the entities that it may have meant."""
    citations: list[Citation] = Field(default_factory=list)
    """For each distinct hop in the rows, where that edge was asserted: up to five places, declarations first."""
    graph_version: int = 0
    """The version that was read. Each change to the facts makes the next."""
    loaded_at: str | None = None
    """When the source that has waited longest was last loaded."""
    elapsed_ms: float = 0.0
    """How long the call took."""

    def cut(self, reason: Reason, hint: str) -> Self:
        """Report a bound that was hit. The first is the `reason`, and every one adds to the `hint`."""
        self.truncated = True
        self.reason = self.reason or reason
        self.hint = f"{self.hint} {hint}" if self.hint else hint
        if reason in ("node_limit", "timeout"):
            self.total_exact = False
        return self


class Step(BaseModel):
    """One tool call on the way to an answer.

    Example:
        >>> [step] = graph.ask("What breaks if stock-db goes down?").steps
        >>> step.tool, step.arguments, step.result.total
        ('blast_radius', {'entity': 'stock-db'}, 5)
    """

    tool: str
    """The tool that was called."""
    arguments: dict[str, Any]
    """What it was called with."""
    result: Result
    """Its whole result."""


class Statement(BaseModel):
    """One sentence, list item or table row of an answer, and how far it was checked.

    Example:
        >>> [(each.status, each.text) for each in graph.ask("Who owns stock?").statements]
        [('rendered', 'stock is owned by warehouse.')]
    """

    text: str
    """Its words."""
    status: Literal["rendered", "matched", "unchecked"]
    """`rendered`: Hopline wrote it from the results. `matched`: its names and values belong together in them.
    `unchecked`: the model's own words."""


class Suggestion(BaseModel):
    """A question to ask next, with the call that answers it.

    Example:
        >>> suggestion = graph.ask("What breaks if stock-db goes down?").suggestions[0]
        >>> suggestion.question
        'Who should I wake if stock-db goes down?'
        >>> graph.ask(suggestion).outcome
        'answered'
    """

    question: str
    """The question, in words."""
    tool: str
    """The tool that answers it."""
    arguments: dict[str, Any]
    """The arguments to call that tool with."""


class Answer(BaseModel):
    """The reply to a question, with the calls that it rests on.

    Example:
        >>> answer = graph.ask("What does stock need?")
        >>> answer.outcome, answer.steps[-1].tool
        ('answered', 'impact')
    """

    outcome: Outcome
    """As in a result. It comes from the calls that the answer rests on, never from a model's words."""
    text: str
    """The model's reply, or a sentence that Hopline built from the rows."""
    grounded: bool = True
    """Whether `text` rests on at least one call."""
    fallback: bool = False
    """Whether `text` is the built sentence because the model's reply was rejected or never came."""
    model: str | None = None
    """The model's name. None for the router."""
    steps: list[Step] = Field(default_factory=list)
    """Each call, with its whole result."""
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
    """The instance of `output_type`, where one was asked for and passed the check."""


class Unresolved(Refusal):
    """A name matches no node, or several."""

    def __init__(self, outcome: Outcome, message: str, candidates: Iterable[NodeRef] = ()) -> None:
        super().__init__(message)
        self.outcome = outcome
        self.candidates = [Candidate(**node.as_json()) for node in candidates]
