"""Proposals, and a person's decisions on them."""

from __future__ import annotations

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from hopline.core.results import Result
from hopline.graph.review import Review
from hopline.graph.review_reports import Decision, ProposalReport
from hopline.interfaces.http.problems import documented
from hopline.interfaces.http.routes import Admitted, reply
from hopline.interfaces.http.routes.tool_routes import ToolArguments, call
from hopline.tools.toolbox import Toolbox

router = APIRouter(prefix="/proposals", tags=["proposals"], responses=documented(403))


class Queue(BaseModel):
    proposals: list[ProposalReport]


class Rejection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    reason: str | None = Field(None, max_length=4_000)


class Acceptance(Rejection):
    at_version: int | None = Field(
        None, ge=0, description="Says that you have seen the changes up to this version."
    )


@router.get("", response_model=Queue)
async def list_proposals(
    requester: Admitted,
    status: Literal["pending", "accepted", "rejected", "all"] = "pending",
    limit: Annotated[int | None, Query(ge=1, le=1_000)] = None,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Response:
    """The review queue, oldest first. With no limit, all of it."""
    wanted = None if status == "all" else status
    return await reply(
        requester,
        lambda toolbox: Queue(proposals=Review(toolbox).proposals(wanted, limit=limit, offset=offset)),
    )


@router.post("", response_model=Result)
async def propose(requester: Admitted, arguments: ToolArguments = None) -> Response:
    """Propose a change. The body is the arguments of the `propose_assertion` tool."""
    return await call(requester, "propose_assertion", arguments)


@router.get("/{proposal}", response_model=ProposalReport, responses=documented(404))
async def show_proposal(requester: Admitted, proposal: str) -> Response:
    """One proposal, with its evidence and what it would change."""
    return await reply(requester, lambda toolbox: Review(toolbox).show(proposal))


@router.post("/{proposal}/accept", response_model=Decision, responses=documented(404, 409))
async def accept(requester: Admitted, proposal: str, given: Acceptance | None = None) -> Response:
    """Apply it to the graph. Repeating this changes nothing."""

    def decide(toolbox: Toolbox) -> Decision:
        review = Review(toolbox)
        if not toolbox.tenant.facts.writable and review.show(proposal).status == "pending":
            raise HTTPException(409, "This graph is read-only, so the proposal stays pending.")
        return _made(review.accept(proposal, **dict(given or ())))

    return await reply(requester, decide)


@router.post("/{proposal}/reject", response_model=Decision, responses=documented(404, 409))
async def reject(requester: Admitted, proposal: str, given: Rejection | None = None) -> Response:
    """Turn it down. Repeating this changes nothing."""
    return await reply(
        requester, lambda toolbox: _made(Review(toolbox).reject(proposal, **dict(given or ())))
    )


def _made(decision: Decision) -> Decision:
    if decision.outcome == "refused":
        raise HTTPException(409, decision.message)
    return decision
