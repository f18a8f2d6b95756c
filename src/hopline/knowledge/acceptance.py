"""What accepting a proposal changes: in words for the reviewer, and as one write."""

from __future__ import annotations

from hopline.core.arrays import numbers
from hopline.core.batches import Edge, Node, Source, batched
from hopline.core.phrases import counted, listed
from hopline.core.records import RETRACTION_KIND, retraction
from hopline.core.values import Properties, to_json
from hopline.engines.protocol import Write
from hopline.knowledge.entity_lookup import by_id, edges_of
from hopline.knowledge.proposal_records import SOURCE_FORMAT, SOURCE_PREFIX, Named, Proposal
from hopline.knowledge.rights import who
from hopline.traversal.view import View, unfiltered_records


def effects(view: View, proposal: Proposal) -> list[str]:
    present = numbers(edges_of(view, [proposal.link]).get(proposal.link, []))
    sources = (
        sorted({name for names in view.reader.edge_sources(present) for name in names})
        if len(present)
        else []
    )
    asserted = f", from {listed(sources)}" if sources else ""
    if proposal.change == "retract":
        removal = f"Removes {counted(len(present), 'edge')} {proposal.statement}{asserted}."
        return [removal, "It stays out when sources are reloaded."] if len(present) else []
    said = [f"Adds the {end.label} {end.name}{_with(end.properties)}." for end in _to_create(view, proposal)]
    edge = f"{proposal.statement}{_with(proposal.qualifiers)}"
    if not len(present):
        return [*said, f"Adds the edge {edge}."]
    agrees = any(
        all(properties.get(name, value) == value for name, value in proposal.qualifiers.items())
        for properties in view.reader.edge_properties(present)
    )
    if agrees:
        return [f"Confirms the edge {edge}, which the graph has{asserted}. It then outlasts any reload."]
    return [f"Adds the edge {edge}, beside one with other values{asserted}."]


def acceptance(view: View, proposal: Proposal) -> Write:
    """The facts and the decided proposal together, for the version that the view shows and no other."""
    bar = retraction(proposal.subject.end, proposal.relation, proposal.object.end)
    barred = unfiltered_records(view).read(RETRACTION_KIND, ids=[bar.id])
    version = view.reader.version
    if proposal.change == "retract":
        return Write(put=[proposal.record(), *(barred or [bar])], expected_version=version)
    facts: list[Node | Edge] = [
        *(Node(end.label, end.key, end.name, end.properties) for end in _to_create(view, proposal)),
        Edge(proposal.subject.end, proposal.relation, proposal.object.end, proposal.qualifiers),
    ]
    details = {"proposer": who(proposal.proposer), "reviewer": who(view.caller.name)}
    source = Source(SOURCE_PREFIX + proposal.id, SOURCE_FORMAT, batched(facts), details)
    return Write([source], put=[proposal.record()], delete=barred, expected_version=version)


def _to_create(view: View, proposal: Proposal) -> list[Named]:
    """Another proposal may have brought a new entity in already."""
    new = [end for end in proposal.ends if end.new]
    present = by_id(view, [end.id for end in new])
    return [end for end in new if end.id not in present]


def _with(properties: Properties) -> str:
    pairs = ", ".join(f"{name}: {to_json(value)}" for name, value in properties.items())
    return f" {{{pairs}}}" if pairs else ""
