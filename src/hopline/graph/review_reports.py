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
    """One end of a proposed edge. Only one that is `new` to the graph has `properties`."""

    id: str
    name: str
    label: str
    new: bool
    properties: dict[str, Any]


class Rival(BaseModel):
    """A pending proposal that is at odds with another."""

    id: str
    why: str
    change: Change
    statement: str
    proposer: str
    source: str | None
    evidence: list[str]


class ProposalReport(BaseModel):
    """A proposed change to one edge, with its evidence and, once there is one, the decision."""

    id: str
    status: Status
    change: Change
    statement: str
    subject: ProposedEntity
    relation: str
    object: ProposedEntity
    qualifiers: dict[str, Any]
    evidence: list[str]
    source: str | None
    evidence_checked: bool
    """Each passage was found in the source. Otherwise the evidence and the source are the proposer's word."""
    proposer: str
    at: datetime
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
    holder: str | None = None
    """Whose token the decision came with. `decided_by` is their principal, which others may share."""
    decided_at: datetime | None = None
    reason: str | None = None


class Decision(BaseModel):
    """What came of accepting or rejecting. `status` is the proposal's, afterwards."""

    outcome: Literal["answered", "refused"]
    message: str
    proposal: str
    status: Status
    graph_version: int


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
