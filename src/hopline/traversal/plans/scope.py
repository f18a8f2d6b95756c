"""What the plans of one call share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hopline.core.arrays import Numbers
from hopline.engines.reader import Marks
from hopline.traversal.plans.plan_validation import PlanChecker
from hopline.traversal.view import ResolvedEntity, View


class PlanScope:
    """A `strict` plan is refused where it names what the graph lacks. Otherwise that part matches nothing."""

    def __init__(
        self, view: View, *, strict: bool = True, scales: Mapping[str, Sequence[Any]] | None = None
    ) -> None:
        self.view, self.reader = view, view.reader
        self.checker = PlanChecker(view.schema, strict=strict)
        self.scales = scales or {}
        """For a property, its values in the order in which they sort."""
        self._entities: dict[str, ResolvedEntity] = {}
        self._seen = Marks(self.reader.size)
        self._room = view.max_nodes

    def resolve(self, text: str, label: str | None = None) -> ResolvedEntity:
        if label is not None or (entity := self._entities.get(text)) is None:
            entity = self.view.resolve(text, label)
            self._entities[entity.ref.id] = entity
        return entity

    def admit(self, nodes: Numbers) -> Numbers:
        """Those of these distinct nodes that the node budget has room for. A node counts once in a call."""
        fresh = nodes[self._seen[nodes] == 0]
        is_cut = len(fresh) > self._room
        if is_cut:
            fresh = fresh[np.argsort(self.reader.ranks(fresh, "id"))[: self._room]]
        self._seen[fresh] = 1
        self._room -= len(fresh)
        return nodes[self._seen[nodes] == 1] if is_cut else nodes
