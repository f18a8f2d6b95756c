"""A person's decisions on proposals and on inferred preferences. None of this is ever a model's tool."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Literal, get_args

from hopline.core.errors import HoplineError, Refusal, did_you_mean
from hopline.core.policy import EVERYTHING
from hopline.core.record_search import ListedRecords
from hopline.core.results import Row
from hopline.graph.review_reports import Decision, ProposalReport, report, rival
from hopline.knowledge import memory_writes
from hopline.knowledge.acceptance import acceptance, effects
from hopline.knowledge.conflicts import changes_since, obstacles, rivalry
from hopline.knowledge.entity_lookup import by_id
from hopline.knowledge.memory_records import recall
from hopline.knowledge.proposal_records import Proposal, ReviewVerdict, Status
from hopline.knowledge.record_models import until_settled
from hopline.knowledge.review_queue import ReviewQueue, withhold_reasons
from hopline.knowledge.rights import may_review
from hopline.knowledge.support import readable
from hopline.tools.toolbox import Toolbox
from hopline.traversal.view import View, unfiltered_records

# A queue is many small reads, and a person is waiting on it, not a model.
_SECONDS = 120.0


class NotAReviewer(HoplineError):
    """The caller lacks the permission to review."""


class NoSuchRecord(HoplineError):
    """It doesn't exist, or the caller can't see it."""


class Review:
    """One caller's queue of proposals, from `Graph.review`. It holds those that name nothing hidden from them.

    Example:
        >>> edge = {"subject": "mailer", "relation": "DEPENDS_ON", "object": "stock"}
        >>> _ = graph.call("propose_assertion", **edge, evidence="Seen in the logs")
        >>> review = graph.review()
        >>> [proposal] = review.proposals()
        >>> review.accept(proposal.id, reason="Checked against the traces.").status
        'accepted'
    """

    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = replace(toolbox, limits=toolbox.limits.model_copy(update={"seconds": _SECONDS}))
        self._is_writable = toolbox.tenant.facts.writable

    def proposals(
        self, status: Status | None = "pending", *, limit: int | None = None, offset: int = 0
    ) -> list[ProposalReport]:
        """List the proposals, oldest first, but with each one's rivals right after it.

        Args:
            status: `pending`, `accepted` or `rejected`. None gives those of any status.
            limit: The most to list. A rival that is on another page stays there, and is named in `rivals`.
            offset: How many to skip.

        Example:
            >>> edge = {"subject": "mailer", "relation": "DEPENDS_ON", "object": "stock"}
            >>> _ = graph.call("propose_assertion", **edge, evidence="Seen in the logs")
            >>> [proposal.statement for proposal in graph.review().proposals()]
            ['mailer -[DEPENDS_ON]-> stock']
        """
        if status not in (None, *get_args(Status)):
            raise HoplineError(
                f"No proposal has the status '{status}'. {did_you_mean(str(status), get_args(Status))}"
            )
        if offset < 0 or (limit is not None and limit < 1):
            raise HoplineError("The limit is at least 1, and the offset at least 0.")
        queue = self._queue(whole=limit is None)
        page = islice(queue.oldest_first(status), offset, None if limit is None else offset + limit)
        reports = {each.id: _report(queue, each, is_writable=self._is_writable) for each in page}
        order = (i for each in reports.values() for i in (each.id, *(other.id for other in each.rivals)))
        return [reports[proposal_id] for proposal_id in dict.fromkeys(order) if proposal_id in reports]

    def show(self, proposal_id: str) -> ProposalReport:
        """Report on one proposal. Its proposer needs no permission to review, and so can read the decision.

        Args:
            proposal_id: Its id. One that is unknown, or hidden from the caller, raises `HoplineError`.

        Example:
            >>> edge = {"subject": "mailer", "relation": "DEPENDS_ON", "object": "stock"}
            >>> _ = graph.call("propose_assertion", **edge, evidence="Seen in the logs")
            >>> [proposal] = graph.review().proposals()
            >>> graph.review().show(proposal.id).evidence
            ['Seen in the logs']
        """
        if not may_review(self._toolbox.caller) and (own := self._own(proposal_id)):
            return own
        queue = self._queue()
        return _report(queue, _named(queue, proposal_id), is_writable=self._is_writable)

    def accept(
        self, proposal_id: str, *, reason: str | None = None, at_version: int | None = None
    ) -> Decision:
        """Apply a proposal. If what it names has changed, the outcome is `refused` and the message says how.

        Args:
            proposal_id: The `id` of a report.
            reason: Kept with the decision.
            at_version: The `graph_version` of the report that you read. Conflicts up to it are overruled.

        Example:
            >>> edge = {"subject": "mailer", "relation": "DEPENDS_ON", "object": "stock"}
            >>> _ = graph.call("propose_assertion", **edge, evidence="Seen in the logs")
            >>> [proposal] = graph.review().proposals()
            >>> graph.review().accept(proposal.id, at_version=proposal.graph_version).graph_version
            2
        """

        def write(view: View, proposal: Proposal, near: Sequence[Proposal]) -> None:
            if not self._is_writable:
                raise HoplineError(
                    "This graph is read-only, so the proposal stays pending. To change facts, load the graph into "
                    "a store. On a server, you can set 'writable: true' and then load an export of the state graph, "
                    "which holds the proposal."
                )
            if at_version is not None and not 0 <= at_version <= view.reader.version:
                raise Refusal(
                    f"The graph is at version {view.reader.version}, so there is no version {at_version}."
                )
            if reasons := obstacles(view, proposal) or self._name_is_taken(view, proposal):
                raise Refusal(f"Conflict: {' '.join(reasons)}")
            if changes := changes_since(view, proposal, near, at_version):
                raise Refusal(
                    f"Conflict: {' '.join(changes)} If the proposal still holds, "
                    f"accept it at version {view.reader.version} (--at-version {view.reader.version})."
                )
            proposal.verdict = _verdict(view, "accepted", reason)
            self._toolbox.tenant.facts.write(acceptance(view, proposal))

        return self._decide(proposal_id, "accepted", write)

    def reject(self, proposal_id: str, *, reason: str | None = None) -> Decision:
        """Turn a proposal down.

        Args:
            proposal_id: The `id` of a report.
            reason: Kept with the decision.

        Example:
            >>> edge = {"subject": "mailer", "relation": "DEPENDS_ON", "object": "stock"}
            >>> _ = graph.call("propose_assertion", **edge, evidence="Seen in the logs")
            >>> [proposal] = graph.review().proposals()
            >>> graph.review().reject(proposal.id, reason="That was a test run.").status
            'rejected'
        """

        def write(view: View, proposal: Proposal, near: Sequence[Proposal]) -> None:
            proposal.verdict = _verdict(view, "rejected", reason)
            unfiltered_records(view).write([proposal.record()])

        return self._decide(proposal_id, "rejected", write)

    def preferences(self) -> list[Row]:
        """The inferred preferences that wait for this caller's approval, as `recall` shows them.

        Example:
            >>> _ = graph.call("remember", kind="preference", text="Answer in one line.", inferred=True)
            >>> [row["text"] for row in graph.review().preferences()]
            ['Answer in one line.']
        """
        view = self._toolbox.view()
        found = recall(view, None, kind="preference", history=True)
        return [
            e.row() for e in found if e.status == "unapproved" and memory_writes.may_change(view, e.memory)
        ]

    def approve(self, memory_id: str) -> Row:
        """Put an inferred preference in force. Its owner may, with no other permission.

        Args:
            memory_id: The `id` of a row of `preferences()`.

        Example:
            >>> _ = graph.call("remember", kind="preference", text="Answer in one line.", inferred=True)
            >>> [waiting] = graph.review().preferences()
            >>> graph.review().approve(waiting["id"])["status"]
            'active'
        """
        trail, caller = self._toolbox.trail, self._toolbox.caller
        begun = trail.begin(caller, "approve", memory=memory_id)
        try:
            row = memory_writes.approve(self._toolbox.view(), memory_id).row()
        except Refusal as refusal:
            trail.event(caller, "approve", begun, memory=memory_id, outcome="refused")
            raise NoSuchRecord(str(refusal)) from None
        trail.event(caller, "approve", begun, memory=memory_id)
        return row

    def _decide(
        self, proposal_id: str, wanted: Status, write: Callable[[View, Proposal, Sequence[Proposal]], None]
    ) -> Decision:
        """Deciding the same way twice changes nothing, so it is safe to repeat after a crash."""

        trail, caller = self._toolbox.trail, self._toolbox.caller
        begun = None

        def attempt() -> str:
            nonlocal begun
            queue = self._queue()
            proposal = _named(queue, proposal_id)
            if proposal.verdict is None:
                begun = begun or trail.begin(caller, "review", decision=wanted, proposal=proposal.id)
                write(queue.view, proposal, queue.bearing_on(proposal))
                return f"{wanted.capitalize()} {proposal.id}: {proposal.change} {proposal.statement}."
            already = f"{proposal.id} was already {proposal.status} by {proposal.verdict.decided_by}."
            if proposal.status != wanted:
                raise Refusal(already)
            return already

        try:
            message, done = until_settled(attempt), True
        except Refusal as refusal:
            message, done = str(refusal), False
        decision = Decision(
            outcome="answered" if done else "refused",
            message=message,
            proposal=proposal_id,
            status=wanted if done else self.show(proposal_id).status,
            graph_version=self._toolbox.view().reader.version,
        )
        trail.event(caller, "review", begun, decision=wanted, **decision.model_dump())
        return decision

    def _queue(self, *, whole: bool = False) -> ReviewQueue:
        """Where the `whole` of it is needed, one read of every proposal is quicker than many searches."""
        caller = self._toolbox.caller
        if not may_review(caller):
            self._toolbox.trail.event(caller, "review", outcome="refused")
            raise NotAReviewer(f"Principal '{caller.name}' may not review. That takes 'review: true'.")
        # The view comes first: a write is for its version, and so fails if a decision got in between.
        view = self._toolbox.view()
        records = unfiltered_records(view)
        return ReviewQueue(
            view, ListedRecords(records.read(Proposal.KIND)) if whole else records.search(Proposal.KIND)
        )

    def _own(self, proposal_id: str) -> ProposalReport | None:
        """Without its rivals, which are other people's."""
        view = self._toolbox.view()
        found = Proposal.get(unfiltered_records(view), proposal_id)
        if (
            found is None
            or found.proposer != view.caller.name
            or not readable(view, [found.read_by(view.caller)])[0]
        ):
            return None
        withhold_reasons(view, [found])
        return report(found, view.reader.version)

    def _name_is_taken(self, view: View, proposal: Proposal) -> list[str]:
        """A new entity mustn't overwrite one that the reviewer can't see."""
        new = [end.id for end in proposal.ends if end.new]
        if view.caller.access.unrestricted or not new:
            return []
        whole = replace(self._toolbox, caller=replace(view.caller, access=EVERYTHING)).view()
        hidden = by_id(whole, new).keys() - by_id(view, new).keys()
        return ["It takes a reviewer who sees the whole graph."] if hidden else []


def _named(queue: ReviewQueue, proposal_id: str) -> Proposal:
    if found := queue.get(proposal_id):
        return found
    raise NoSuchRecord(f"There is no proposal '{proposal_id}'. 'hopline review list' gives their ids.")


def _verdict(view: View, status: Literal["accepted", "rejected"], reason: str | None) -> ReviewVerdict:
    return ReviewVerdict(
        status=status,
        by=view.caller.name,
        holder=view.caller.holder,
        at=view.now,
        reason=reason,
        graph_version=view.reader.version,
    )


def _report(queue: ReviewQueue, proposal: Proposal, *, is_writable: bool) -> ProposalReport:
    view = queue.view
    shown = report(proposal, view.reader.version)
    if proposal.verdict is None:
        near = queue.bearing_on(proposal)
        shown.effects = effects(view, proposal)
        in_the_way = obstacles(view, proposal)
        shown.conflicts = in_the_way or changes_since(view, proposal, near, None)
        shown.acceptable = is_writable and not in_the_way
        shown.rivals = [
            rival(other, why)
            for other in near
            if not other.verdict and (why := rivalry(view, proposal, other))
        ]
    return shown
