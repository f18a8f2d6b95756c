"""Proposals as they are stored, and who may see one."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal

from hopline.core.batches import NAME, End
from hopline.core.policy import Access, Caller
from hopline.knowledge.entity_lookup import EdgeIds
from hopline.knowledge.hidden_names import EVIDENCE_WORDS
from hopline.knowledge.kinds import Change
from hopline.knowledge.record_models import Keyed, RecordPart
from hopline.knowledge.rights import who, would_show
from hopline.knowledge.support import Digests, Support, Written

Status = Literal["pending", "accepted", "rejected"]

SOURCE_FORMAT = "proposal"
SOURCE_PREFIX = "proposal:"
"""An accepted addition is a source of its own, so no reload replaces it."""


class Named(RecordPart):
    """One end of the edge."""

    label: str
    key: str
    name: str
    new: bool = False
    properties: dict[str, Any] = {}
    """Those of a new entity."""

    @property
    def id(self) -> str:
        return f"{self.label}:{self.key}"

    @property
    def end(self) -> End:
        return End(self.label, self.key)


class Seen(RecordPart):
    """The named entities as the proposer saw them, for when the change log can't say what happened since."""

    access: str
    properties: dict[str, Digests]
    edges: dict[str, str]
    """For each entity, a digest of how many edges it has of each kind, and of those to the other."""
    degrees: dict[str, dict[str, int]] | None = None
    """The same counts in the clear, by kind, such as `incoming OWNS`. Older proposals have none."""


class ReviewVerdict(RecordPart):
    status: Literal["accepted", "rejected"]
    by: str | None
    holder: str | None = None
    """Whose token the decision came with."""
    at: datetime
    reason: str | None = None
    graph_version: int
    """The version that it was decided on."""

    @property
    def decided_by(self) -> str:
        return f"{self.holder} ({who(self.by)})" if self.holder else who(self.by)


class Proposal(Keyed):
    KIND = "proposal"

    change: Change
    subject: Named
    relation: str
    object: Named
    qualifiers: dict[str, Any] = {}
    evidence: list[str]
    source: str | None = None
    """Where the evidence is from."""
    checked: bool = False
    """Each passage of the evidence was found in the source."""
    proposer: str | None
    run: str | None = None
    at: datetime
    expected_version: int
    seen: Seen | None = None
    support: Support
    verdict: ReviewVerdict | None = None

    @property
    def filed_under(self) -> str:
        return self.subject.id

    @property
    def status(self) -> Status:
        return self.verdict.status if self.verdict else "pending"

    @property
    def link(self) -> EdgeIds:
        return EdgeIds(self.subject.id, self.relation, self.object.id)

    @property
    def ends(self) -> list[Named]:
        return [self.subject] if self.subject.id == self.object.id else [self.subject, self.object]

    @property
    def statement(self) -> str:
        return f"{self.subject.name} -[{self.relation}]-> {self.object.name}"

    def read_by(self, caller: Caller) -> Written:
        said = [*self.evidence, self.source, *self.qualifiers.values()]
        text = "\n".join(each for each in said if isinstance(each, str))
        return Written(self.support, text, self.proposer == caller.name, EVIDENCE_WORDS)

    def outside(self, access: Access) -> str | None:
        """What it would add that these rules wouldn't show."""
        new = [end for end in self.ends if end.new]
        if hidden := access.hidden.intersection(
            [*self.qualifiers, *(n for end in new for n in end.properties)]
        ):
            return f"the property '{min(hidden)}'"
        for end in new:
            if not would_show(access.nodes, end.label, {**end.properties, NAME: end.name}):
                return f"a new {end.label} with these properties"
        if self.change == "add" and not would_show(access.edges, self.relation, self.qualifiers):
            return f"a {self.relation} edge with these qualifiers"
        return None
