"""Which nodes a name means, where it is an alias or where several nodes share it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from hopline.core.arrays import NONE, Numbers, distinct, numbers
from hopline.core.columns import values_of
from hopline.core.filters import Condition
from hopline.core.names import fold
from hopline.engines.reader import Reader
from hopline.sources.vocabulary import ALIASES, LIBRARY, PACKAGE, PLUMBING, SERVICE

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
            nodes = of_the_label(aliased(reader, text))
        if len(nodes) and has_namesakes and label is None:
            nodes = _service_first(reader, text, nodes)
        found.append(nodes)
    return found


def _service_first(reader: Reader, text: str, nodes: Numbers) -> Numbers:
    refs = reader.identify(nodes)
    if any(ref.id == text for ref in refs):
        return nodes
    if all(ref.label in PLUMBING for ref in refs):
        # A Kubernetes Service's name is one of the names of the workload behind it.
        behind = reader.with_label(aliased(reader, text), SERVICE)
        return behind if len(behind) else nodes
    if any(ref.label == SERVICE for ref in refs):
        return nodes.compress([ref.label not in _NAMED_AFTER_A_SERVICE for ref in refs])
    return nodes


def aliased(reader: Reader, text: str) -> Numbers:
    """The nodes that have the text among their `aliases`, however it is spelt."""
    if ALIASES not in reader.schema().properties:
        return NONE
    nodes = reader.cache.get(ALIASES, lambda: _by_alias(reader)).get(fold(text))
    return distinct(numbers(nodes)) if nodes else NONE


def _by_alias(reader: Reader) -> dict[str, list[int]]:
    labels = [label for label, shape in reader.schema().labels.items() if ALIASES in shape.properties]
    has_aliases = (Condition(ALIASES, "exists", True),)
    nodes = np.concatenate([NONE, *(reader.scan(label, has_aliases).nodes for label in labels)])
    found = defaultdict(list)
    for node, value in zip(nodes.tolist(), values_of(reader.node_column(nodes, ALIASES)), strict=True):
        for alias in filter(None, map(fold, aliases_in(value))):
            found[alias].append(node)
    return dict(found)


def aliases_in(value: Any) -> list[str]:
    """A table's cell has no lists, so there the aliases are one text with semicolons."""
    items = value.split(";") if isinstance(value, str) else value
    return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []
