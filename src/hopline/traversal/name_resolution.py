"""Which nodes a name means, where it is an alias or where several nodes share it."""

from __future__ import annotations

from collections.abc import Sequence

from hopline.core.arrays import Numbers
from hopline.core.columns import values_of
from hopline.engines.reader import Reader
from hopline.sources.vocabulary import DEFINED_BY, LIBRARY, PACKAGE, PLUMBING, SERVICE, TEAM
from hopline.traversal.package_lookup import packages_meant

_NAMED_AFTER_A_SERVICE = PLUMBING | {PACKAGE, LIBRARY}


def meant_by(reader: Reader, texts: Sequence[str], label: str | None = None) -> list[Numbers]:
    """For each text, the nodes that someone who types it means.

    A real name beats an alias. A service beats its own Ingress or claim, and a package, of the same name.
    """

    def of_the_label(nodes: Numbers) -> Numbers:
        return reader.with_label(nodes, label) if label and len(nodes) else nodes

    labels = reader.schema().labels
    has_namesakes = SERVICE in labels and not _NAMED_AFTER_A_SERVICE.isdisjoint(labels)
    found = []
    for text, named in zip(texts, reader.lookup(texts), strict=True):
        nodes = of_the_label(named)
        if not len(nodes):
            nodes = of_the_label(reader.aliased(text))
        if not len(nodes) and PACKAGE in labels and label in (None, PACKAGE):
            nodes = packages_meant(reader, text)
        if len(nodes) and has_namesakes and label is None:
            nodes = _service_first(reader, text, nodes)
        found.append(nodes)
    return found


def _service_first(reader: Reader, text: str, nodes: Numbers) -> Numbers:
    refs = reader.identify(nodes)
    if any(ref.id == text for ref in refs):
        return nodes
    if all(ref.label in PLUMBING or ref.label == PACKAGE for ref in refs):
        # A Kubernetes Service's name is one of the names of the workload behind it, and a package's may be.
        behind = reader.with_label(reader.aliased(text), SERVICE)
        return behind if len(behind) else nodes
    if any(ref.label == SERVICE for ref in refs):
        return nodes.compress([ref.label not in _NAMED_AFTER_A_SERVICE for ref in refs])
    return nodes


def without_owning_namesakes(reader: Reader, nodes: Numbers) -> Numbers:
    """Where one node is wanted, a service beats a team of its name that only CODEOWNERS or a label speaks of."""
    team = reader.schema().labels.get(TEAM)
    if len(nodes) < 2 or team is None or DEFINED_BY not in team.properties:
        return nodes
    labels = [ref.label for ref in reader.identify(nodes)]
    if SERVICE not in labels:
        return nodes
    definers = values_of(reader.node_column(nodes, DEFINED_BY))
    return nodes.compress([label != TEAM or not by for label, by in zip(labels, definers, strict=True)])
