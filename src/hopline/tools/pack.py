"""A loaded pack, as a toolbox holds it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from hopline.core.forbidden_edges import ForbiddenEdge
from hopline.tools.definition import Tool
from hopline.traversal.relations import DirectedRelation

if TYPE_CHECKING:
    from hopline.cypher.examples import QueryExample


class Meaning(Protocol):
    """What a pack says of a label or a relation type."""

    @property
    def description(self) -> str: ...

    @property
    def words(self) -> tuple[str, ...]: ...

    @property
    def volatile(self) -> tuple[str, ...]: ...


@dataclass(frozen=True)
class Pack:
    name: str
    impact: Sequence[DirectedRelation] = ()
    prompt: str = ""
    examples: Sequence[str] = ()
    """Whole questions to suggest."""
    tools: Sequence[Tool[Any]] = ()
    offered: Sequence[str] = ()
    """The tools that a model is offered, built-in ones among them."""
    description: str = ""
    labels: Mapping[str, Meaning] = field(default_factory=dict)
    relations: Mapping[str, Meaning] = field(default_factory=dict)
    cypher_examples: Sequence[QueryExample] = ()
    forbidden: Sequence[ForbiddenEdge] = ()

    @property
    def volatile(self) -> dict[str, tuple[str, ...]]:
        """The properties that go stale quickly, by label or relation type."""
        return {
            name: term.volatile
            for name, term in (*self.labels.items(), *self.relations.items())
            if term.volatile
        }
