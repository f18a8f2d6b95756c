"""`propose_assertion`: the only way for a model to ask that a fact change."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from pydantic import Field, StringConstraints

from hopline.core.results import Result
from hopline.knowledge.kinds import Change
from hopline.tools.definition import Arguments, EntityName, Tool
from hopline.tools.write_arguments import IdempotencyKey, Passages, Prose, Values, its_message
from hopline.traversal.view import View

if TYPE_CHECKING:
    from hopline.knowledge.proposal_checks import ProposalRequest


class NewEntity(Arguments):
    name: Annotated[str, StringConstraints(strip_whitespace=True, max_length=500, pattern=r"^[^\x00-\x1f]+$")]
    """Its name, as `subject` or `object` gives it."""
    label: str
    """A label that the graph already has."""
    properties: Values = {}
    """The properties that it will have."""


class ProposeArguments(Arguments):
    subject: EntityName = Field(description="Where the arrow starts.")
    relation: str = Field(description="The edge's type.")
    object: EntityName = Field(description="Where the arrow points.")
    evidence: Passages = Field(min_length=1, description="The passages or observations that show it.")
    change: Change = Field("add", description="Whether to add the edge or to retract it.")
    qualifiers: Values = Field({}, description="Properties of the edge.")
    new_entities: list[NewEntity] = Field(
        [], max_length=2, description="The subject or the object, if the graph doesn't have it yet."
    )
    source: Prose | None = Field(None, description="Where the evidence is from, such as a file or a ticket.")
    expected_version: int | None = Field(
        None, ge=0, description="The graph_version that you read. By default the current one."
    )
    idempotency_key: IdempotencyKey = None

    def request(self) -> ProposalRequest:
        from hopline.knowledge.proposal_checks import Declared, ProposalRequest

        declared = [Declared(each.name, each.label, each.properties) for each in self.new_entities]
        return ProposalRequest(
            **self.model_dump(exclude={"new_entities", "idempotency_key"}), new_entities=declared
        )


def propose_assertion(view: View, given: ProposeArguments, *, checked: bool = False) -> Result:
    from hopline.knowledge.proposal_checks import propose

    proposal, made = propose(view, given.request(), given.idempotency_key, checked=checked)
    values = {
        "proposal": proposal.id,
        "status": proposal.status,
        "change": proposal.change,
        "subject": proposal.subject.id,
        "relation": proposal.relation,
        "object": proposal.object.id,
        "expected_version": proposal.expected_version,
    }
    what = f"to {proposal.change} {proposal.statement}, as {proposal.id}"
    message = f"Proposed {what}." if made else f"It was already proposed {what}."
    state = (
        f"It was {proposal.status}." if proposal.verdict else "Nothing changes until a reviewer accepts it."
    )
    return Result(values=values, message=f"{message} {state}")


PROPOSE = Tool(
    "propose_assertion",
    "Propose adding or retracting one edge, with evidence. The graph changes only if a person accepts it.",
    ProposeArguments,
    propose_assertion,
    sentence=its_message,
    writes=True,
)
TOOLS = (PROPOSE,)
