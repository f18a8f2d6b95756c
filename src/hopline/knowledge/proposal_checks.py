"""Checks a proposal against the schema and the policy, and records it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any

from hopline.core.arrays import numbers
from hopline.core.batches import NAME, OWN_COLUMNS, UNDECLARED
from hopline.core.errors import Refusal
from hopline.core.filters import as_moment
from hopline.core.names import fold
from hopline.core.phrases import listed
from hopline.core.results import Unresolved
from hopline.core.schema import Kind, kind_of
from hopline.knowledge.conflicts import logged_changes
from hopline.knowledge.entity_differences import seen_now
from hopline.knowledge.entity_lookup import by_id, edges_of
from hopline.knowledge.hidden_names import EVIDENCE_WORDS
from hopline.knowledge.kinds import Change
from hopline.knowledge.proposal_records import Named, Proposal
from hopline.knowledge.record_models import digest, new_id, until_settled
from hopline.knowledge.support import gather
from hopline.traversal.view import View, unfiltered_records

_CONTENT = {"change", "subject", "relation", "object", "qualifiers", "evidence", "source", "proposer", "seen"}


@dataclass(frozen=True)
class Declared:
    """An entity that isn't in the graph yet."""

    name: str
    label: str
    properties: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ProposalRequest:
    subject: str
    relation: str
    object: str
    evidence: Sequence[str]
    change: Change = "add"
    qualifiers: Mapping[str, Any] = field(default_factory=dict)
    new_entities: Sequence[Declared] = ()
    source: str | None = None
    expected_version: int | None = None


def propose(
    view: View, request: ProposalRequest, key: str | None = None, *, checked: bool = False
) -> tuple[Proposal, bool]:
    """The proposal, and whether this call made it. With no key, one that is pending already isn't made twice."""
    proposal_id, asked = new_id("p", view.caller, key), digest(asdict(request))

    def attempt() -> tuple[Proposal, bool]:
        if key is not None and (first := Proposal.earlier(unfiltered_records(view), proposal_id, asked)):
            return first, False
        proposal = _drafted(view, request, proposal_id)
        proposal.request, proposal.checked = asked, checked
        if key is None and (twin := _pending_twin(view, proposal)):
            return twin, False
        unfiltered_records(view).write([proposal.record()])
        return proposal, True

    return until_settled(attempt)


def _drafted(view: View, request: ProposalRequest, proposal_id: str) -> Proposal:
    if request.change == "retract" and (request.qualifiers or request.new_entities):
        raise Refusal(
            "A retraction takes out every edge of its relation between two entities. It adds nothing."
        )
    relation = view.relation_type(request.relation)
    subject, target = _ends(view, request)
    known = [end.id for end in (subject, target) if not end.new]
    proposal = Proposal(
        id=proposal_id,
        change=request.change,
        subject=subject,
        relation=relation,
        object=target,
        qualifiers=_typed(request.qualifiers, view.schema.edge_properties(relation), relation),
        evidence=list(request.evidence),
        source=request.source,
        proposer=view.caller.name,
        run=view.caller.run,
        at=view.now,
        expected_version=view.reader.version
        if request.expected_version is None
        else request.expected_version,
        support=gather(
            view, "\n".join([*request.evidence, request.source or ""]), known, ordinary=EVIDENCE_WORDS
        ),
    )
    if request.change == "add":
        _check_labels(view, proposal)
    elif not edges_of(view, [proposal.link]):
        raise Refusal(f"The graph has no edge {proposal.statement} to retract.")
    if outside := proposal.outside(view.caller.access):
        raise Refusal(f"Your rules don't cover {outside}, so you can't propose it.")
    if _is_unchanged(view, proposal):
        proposal.seen = seen_now(view, proposal)
    return proposal


def _ends(view: View, request: ProposalRequest) -> tuple[Named, Named]:
    new = {fold(each.name): _declared(view, each) for each in request.new_entities}
    if len(new) < len(request.new_entities):
        raise Refusal("Two of the new entities have the same name.")
    new |= {fold(end.id): end for end in new.values()}

    def named(text: str) -> Named:
        if fold(text) in new:
            return new[fold(text)]
        try:
            return Named(**view.resolve(text).ref._asdict())
        except Unresolved as unknown:
            if unknown.outcome == "unknown_entity":
                unknown.args = (f"{unknown} If it is new, declare it in new_entities.",)
            raise

    ends = named(request.subject), named(request.object)
    if unused := [end.name for end in new.values() if end not in ends]:
        raise Refusal(f"'{unused[0]}' is declared as new, but is neither the subject nor the object.")
    return ends


def _declared(view: View, entity: Declared) -> Named:
    label = view.label(entity.label)
    if taken := sorted(each.ref.id for each in view.entities(view.reader.lookup([entity.name])[0])):
        raise Refusal(
            f"'{entity.name}' isn't new: the graph has {listed(taken)}. Leave it out of new_entities."
        )
    if reserved := {NAME, UNDECLARED}.intersection(entity.properties):
        raise Refusal(f"'{min(reserved)}' can't be among a new entity's properties.")
    properties = _typed(entity.properties, view.schema.labels[label].properties, label)
    return Named(label=label, key=entity.name, name=entity.name, new=True, properties=properties)


def _check_labels(view: View, proposal: Proposal) -> None:
    """A relation may join any label that it starts from to any that it leads to."""
    if not view.schema.complete:
        return
    triples = [triple for triple in view.schema.triples if triple.type == proposal.relation]
    sources, targets = {triple.source for triple in triples}, {triple.target for triple in triples}
    found = by_id(view, [end.id for end in proposal.ends if not end.new])

    def fits(end: Named, labels: set[str]) -> bool:
        """Another program's node may have labels beside the one that it is shown with."""
        nodes = numbers([found[end.id].node] if end.id in found else [])
        return end.label in labels or any(len(view.reader.with_label(nodes, label)) for label in labels)

    subject, target = proposal.subject, proposal.object
    if not (fits(subject, sources) and fits(target, targets)):
        turned = (
            " Swap the subject and the object." if fits(target, sources) and fits(subject, targets) else ""
        )
        raise Refusal(
            f"{proposal.relation} goes from {listed(sorted(sources), joiner='or')} to "
            f"{listed(sorted(targets), joiner='or')}, not from {subject.label} to {target.label}.{turned}"
        )


def _typed(given: Mapping[str, Any], kinds: Mapping[str, Kind], owner: str) -> dict[str, Any]:
    """The values in the kinds that the graph has for them. One odd value would make a whole column mixed."""
    typed = {}
    for name, value in given.items():
        if name in OWN_COLUMNS or not name.strip() or not name.isprintable():
            raise Refusal(f"{name!r} can't name a property.")
        if isinstance(value, float) and not math.isfinite(value):
            raise Refusal(f"'{name}' must be a finite number.")
        wanted = kinds.get(name, "mixed")
        typed[name] = _as_time(value, wanted) if wanted in ("date", "datetime") else value
        if wanted not in ("mixed", "other", kind_of(typed[name])):
            raise Refusal(f"'{name}' of {owner} holds values of the kind {wanted}, and {value!r} isn't one.")
    return typed


def _as_time(value: Any, kind: Kind) -> Any:
    if kind == "datetime":
        return as_moment(value) or value
    try:
        return date.fromisoformat(value)
    except (ValueError, TypeError):
        return value


def _is_unchanged(view: View, proposal: Proposal) -> bool:
    """Refuses where a named entity has changed. Where this caller mayn't be told, the review is left to find out."""
    expected, current = proposal.expected_version, view.reader.version
    if expected > current:
        raise Refusal(f"The graph is at version {current}, so there is no version {expected}.")
    if expected == current:
        return True
    if not view.caller.access.unrestricted:
        return False
    log = logged_changes(view, proposal, expected)
    if log.changed or not log.complete:
        names = listed([end.name for end in proposal.ends if end.id in log.changed or not log.changed])
        raise Refusal(
            f"Conflict: {names} {'changed' if log.changed else 'may have changed'} after version {expected}. "
            f"Read the graph again, and propose against version {current}."
        )
    return True


def _pending_twin(view: View, proposal: Proposal) -> Proposal | None:
    content = proposal.model_dump(include=_CONTENT)
    filed = Proposal.read(unfiltered_records(view), subjects=[proposal.filed_under])
    return next((p for p in filed if not p.verdict and p.model_dump(include=_CONTENT) == content), None)
