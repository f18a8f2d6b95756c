"""Keeps traced services of one name apart by namespace, in whatever order their files are loaded.

Few other sources have the namespaces of traces. So a key holds one only where the name alone would not do.
"""

from __future__ import annotations

from collections import defaultdict

from hopline.core.batches import End, Node, Source
from hopline.sources.already_loaded import nodes_in
from hopline.sources.drift import TRACE_FORMATS
from hopline.sources.file import Load
from hopline.sources.renames import rename_ends
from hopline.sources.vocabulary import SERVICE, namespaced

NAMESPACE = "namespace"
CLUSTER_NAMESPACE = "kubernetes_namespace"
"""Only where it differs from the service's own namespace."""


def settle_namespaces(load: Load) -> None:
    """Gives each traced service the key that all the sources together call for, in stored sources too."""
    fresh = [source for source in load.reading.sources if source.format in load.estate_formats]
    formats = {*load.stored.formats.values(), *(source.format for source in fresh)}
    if not fresh or not formats & TRACE_FORMATS:
        return
    stored = load.stored.of(load.estate_formats)
    keys = _Keys([*stored, *fresh], load.options.namespace)
    for source in fresh:
        rename_ends(source, keys.renames(source))
    for source in stored:
        renames = keys.renames(source)
        if rename_ends(source, renames):
            load.reading.revised[source.name] = source
            load.reading.rekeyed.update(renames.items())


def _name(node: Node) -> str:
    """The store leaves out a name that only repeats the key."""
    return node.name or node.key


class _Keys:
    def __init__(self, sources: list[Source], home: str | None) -> None:
        self._home = home
        self._declared: set[str] = set()
        self._namespaces: dict[str, set[str]] = defaultdict(set)
        """By name, every namespace that has a service of that name."""
        for source in sources:
            nodes = list(nodes_in(source, [SERVICE]))
            if source.format in TRACE_FORMATS:
                self._add_traced(nodes)
            else:
                self._declared.update(node.key for node in nodes)
        for namespace, _, name in (key.partition("/") for key in self._declared if "/" in key):
            self._namespaces[name].add(namespace)

    def _add_traced(self, nodes: list[Node]) -> None:
        placed = [node for node in nodes if NAMESPACE in node.properties]
        for node in placed:
            self._namespaces[_name(node)].add(node.properties[NAMESPACE])
        # One file that has a name both with and without a namespace means two services.
        for name in {_name(node) for node in placed} & {
            _name(node) for node in nodes if NAMESPACE not in node.properties
        }:
            self._namespaces[name].add("")

    def renames(self, source: Source) -> dict[End, End]:
        nodes = nodes_in(source, [SERVICE]) if source.format in TRACE_FORMATS else ()
        wanted = ((node, self._key(node)) for node in nodes if NAMESPACE in node.properties)
        return {node.end: End(SERVICE, key) for node, key in wanted if key != node.key}

    def _key(self, node: Node) -> str:
        name, namespace = _name(node), node.properties[NAMESPACE]
        own, in_cluster = (f"{one}/{name}" for one in (namespace, node.properties.get(CLUSTER_NAMESPACE)))
        if node.key not in (name, own, in_cluster):
            return node.key  # An alias gave it that key.
        if declared := next((key for key in (own, in_cluster) if key in self._declared), None):
            return declared
        return namespaced(name, namespace, self._home) if len(self._namespaces[name]) > 1 else name
