"""What a review gives back. `model_dump(mode="json")` is the public JSON."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from hopline.core.values import to_json
from hopline.knowledge.kinds import Change
from hopline.knowledge.proposal_records import Named, Proposal, Status
from hopline.knowledge.rights import who


class ProposedEntity(BaseModel):
    """One end of a proposed edge. Only one that is `new` to the graph has `properties`.

    Example:
        >>> edge = {"subject": "mailer", "relation": "DEPENDS_ON", "object": "smtp"}
        >>> new = [{"name": "smtp", "label": "Service"}]
        >>> _ = graph.call("propose_assertion", **edge, new_entities=new, evidence="Seen in the logs")
        >>> [proposal] = graph.review().proposals()
        >>> proposal.object.id, proposal.object.new
        ('Service:smtp', True)
    """

    id: str
    """Its id, or the one that it will have."""
    name: str
    """Its name."""
    label: str
    """Its label."""
    new: bool
    """Whether accepting the proposal creates it."""
    properties: dict[str, Any]
    """The properties that a new one will have."""


class Rival(BaseModel):
    """A pending proposal that is at odds with another.

    Example:
        >>> edge = {"subject": "mailer", "relation": "DEPENDS_ON", "object": "stock", "evidence": "Seen in the logs"}
        >>> for kind in ("sync", "async"):
        ...     _ = graph.call("propose_assertion", **edge, qualifiers={"kind": kind})
        >>> first, second = graph.review().proposals()
        >>> [rival.id for rival in first.rivals] == [second.id]
        True
    """

    id: str
    """That proposal's id."""
    why: str
    """How the two are at odds."""
    change: Change
    """`add` or `retract`."""
    statement: str
    """What it proposes, in words."""
    proposer: str
    """Who made it."""
    source: str | None
    """Where its evidence is from."""
    evidence: list[str]
    """The passages that it quotes."""


class ProposalReport(BaseModel):
    """A proposed change to one edge, with its evidence and, once there is one, the decision.

    Example:
        >>> edge = {"subject": "mailer", "relation": "DEPENDS_ON", "object": "stock"}
        >>> _ = graph.call("propose_assertion", **edge, evidence="Seen in the logs")
        >>> [proposal] = graph.review().proposals()
        >>> proposal.status, proposal.effects, proposal.conflicts
        ('pending', ['Adds the edge mailer -[DEPENDS_ON]-> stock.'], [])
    """

    id: str
    """What to give `accept` or `reject`."""
    status: Status
    """`pending`, `accepted` or `rejected`."""
    change: Change
    """`add` or `retract`."""
    statement: str
    """What it proposes, in words."""
    subject: ProposedEntity
    """Where the edge starts."""
    relation: str
    """The edge's type."""
    object: ProposedEntity
    """Where the edge ends."""
    qualifiers: dict[str, Any]
    """The edge's properties."""
    evidence: list[str]
    """The passages that it quotes."""
    source: str | None
    """Where they are from."""
    evidence_checked: bool
    """Each passage was found in the source. Otherwise the evidence and the source are the proposer's word."""
    proposer: str
    """Who made it."""
    at: datetime
    """When it was made."""
    expected_version: int
    """The version of the graph that the proposer read."""
    graph_version: int
    """The version that this report describes."""
    effects: list[str] = []
    """What accepting it now would change."""
    conflicts: list[str] = []
    """Why accepting it now would be refused."""
    acceptable: bool = False
    """Whether it can be accepted, if need be with `at_version`. False once decided, and on a read-only graph."""
    rivals: list[Rival] = []
    """The pending proposals that it is at odds with."""
    decided_by: str | None = None
    """Who accepted or rejected it."""
    holder: str | None = None
    """Whose token the decision came with. `decided_by` is their principal, which others may share."""
    decided_at: datetime | None = None
    """When they did."""
    reason: str | None = None
    """The reason that they gave."""


class Decision(BaseModel):
    """What came of accepting or rejecting a proposal.

    Example:
        >>> edge = {"subject": "mailer", "relation": "DEPENDS_ON", "object": "stock"}
        >>> _ = graph.call("propose_assertion", **edge, evidence="Seen in the logs")
        >>> [proposal] = graph.review().proposals()
        >>> _ = graph.review().reject(proposal.id)
        >>> decision = graph.review().accept(proposal.id)
        >>> decision.outcome, decision.status
        ('refused', 'rejected')
    """

    outcome: Literal["answered", "refused"]
    """`answered`, or `refused` for a conflict or the opposite of an earlier decision."""
    message: str
    """What was done, or why not."""
    proposal: str
    """The proposal's id."""
    status: Status
    """The proposal's status afterwards."""
    graph_version: int
    """The graph's version afterwards."""


def report(proposal: Proposal, graph_version: int) -> ProposalReport:
    verdict = proposal.verdict
    return ProposalReport(
        **proposal.model_dump(
            include={"id", "change", "relation", "evidence", "source", "at", "expected_version"}
        ),
        status=proposal.status,
        statement=proposal.statement,
        subject=_entity(proposal.subject),
        object=_entity(proposal.object),
        qualifiers=to_json(proposal.qualifiers),
        evidence_checked=proposal.checked,
        proposer=who(proposal.proposer),
        graph_version=graph_version,
        decided_by=verdict and who(verdict.by),
        holder=verdict and verdict.holder,
        decided_at=verdict and verdict.at,
        reason=verdict and verdict.reason,
    )


def rival(proposal: Proposal, why: str) -> Rival:
    stated = proposal.model_dump(include={"id", "change", "source", "evidence"})
    return Rival(**stated, why=why, statement=proposal.statement, proposer=who(proposal.proposer))


def _entity(end: Named) -> ProposedEntity:
    return ProposedEntity(
        id=end.id, name=end.name, label=end.label, new=end.new, properties=to_json(end.properties)
    )
