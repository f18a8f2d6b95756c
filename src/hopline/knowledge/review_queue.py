"""The proposals that one reviewer may see, read only as far as they are needed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from hopline.core.record_search import Fields, RecordSearch
from hopline.core.records import Record
from hopline.knowledge.conflicts import has_one_each
from hopline.knowledge.entity_lookup import edges_of
from hopline.knowledge.hidden_names import EVIDENCE_WORDS, name_something_hidden
from hopline.knowledge.proposal_records import Proposal, Status
from hopline.knowledge.rights import sees_every_edge
from hopline.knowledge.support import readable
from hopline.traversal.view import View

_STATUS, _SUBJECT, _OBJECT = "verdict.status", "subject.key", "object.key"
_CHECKED_AT_ONCE = 50


class ReviewQueue:
    """For one view. It holds only the proposals that name nothing hidden from its caller."""

    def __init__(self, view: View, search: RecordSearch) -> None:
        self.view, self._search = view, search
        self._checked: dict[str, Proposal | None] = {}

    def get(self, proposal_id: str) -> Proposal | None:
        record = self._search.get(proposal_id)
        return next(iter(self._visible([record])), None) if record else None

    def oldest_first(self, status: Status | None) -> Iterator[Proposal]:
        """None gives those of any status."""
        records = self._search.oldest_first({} if status is None else _with_status(status))
        while some := list(islice(records, _CHECKED_AT_ONCE)):
            yield from self._visible(some)

    def bearing_on(self, proposal: Proposal) -> list[Proposal]:
        """Oldest first: the accepted ones that name one of its entities, and the pending ones that may rival it."""
        pending = _with_status("pending")
        records = self._search.having(
            {**pending, _SUBJECT: proposal.subject.key, _OBJECT: proposal.object.key}
        )
        for side, end in ((_SUBJECT, proposal.subject), (_OBJECT, proposal.object)):
            for named in proposal.ends:
                records += self._search.having({**_with_status("accepted"), side: named.key})
            # Thousands may share an end, and they are rivals only where nothing has two such edges.
            sharing = {**pending, side: end.key}
            if len(self._search.having(sharing, most=2)) > 1 and has_one_each(
                self.view, proposal, side == _SUBJECT
            ):
                records += self._search.having(sharing)
        ends = {end.id for end in proposal.ends}
        others = self._visible({record.id: record for record in records if record.id != proposal.id}.values())
        near = (other for other in others if not ends.isdisjoint(end.id for end in other.ends))
        return sorted(near, key=lambda other: (other.at, other.id))

    def _visible(self, records: Iterable[Record]) -> list[Proposal]:
        view, listed = self.view, list(records)
        if unchecked := [Proposal.of(record) for record in listed if record.id not in self._checked]:
            inside = [each for each in unchecked if not each.outside(view.caller.access)]
            are_readable = readable(view, [each.read_by(view.caller) for each in inside])
            shown = [
                each
                for each, ok in zip(inside, are_readable, strict=True)
                if ok and _sees_its_edge(view, each)
            ]
            withhold_reasons(view, shown)
            self._checked |= {each.id: None for each in unchecked} | {each.id: each for each in shown}
        return [proposal for record in listed if (proposal := self._checked[record.id])]


def _with_status(status: Status) -> Fields:
    return {_STATUS: None if status == "pending" else status}


def withhold_reasons(view: View, proposals: Sequence[Proposal]) -> None:
    """Whoever decided may have seen more than this reader does."""
    verdicts = [each.verdict for each in proposals if each.verdict and each.verdict.by != view.caller.name]
    reasons = [verdict.reason or "" for verdict in verdicts]
    for verdict, leaks in zip(
        verdicts, name_something_hidden(view, reasons, [EVIDENCE_WORDS] * len(reasons)), strict=True
    ):
        verdict.reason = None if leaks else verdict.reason


def _sees_its_edge(view: View, proposal: Proposal) -> bool:
    if proposal.change == "add" or sees_every_edge(view.caller.access, proposal.relation):
        return True
    return bool(edges_of(view, [proposal.link]))
