"""Packs: a domain's vocabulary, prompt and tools, as data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hopline.core.batches import Source
from hopline.core.errors import HoplineError
from hopline.tools.definition import Tool
from hopline.traversal.relations import Relation


@dataclass(frozen=True)
class Pack:
    name: str
    impact: Sequence[Relation] = ()
    prompt: str = ""
    examples: Sequence[str] = ()
    """Whole questions to suggest."""
    tools: Sequence[Tool[Any]] = ()
    offered: Sequence[str] = ()
    """The tools that a model is offered, built-in ones among them."""


def load_pack(pack: str | Path) -> Pack:
    """A bundled pack by name, or a file."""
    if pack != "ops":
        raise HoplineError(f"There is no pack '{pack}'.")
    return Pack("ops", [Relation(type="DEPENDS_ON")])


def demo_sources(name: str) -> list[Source]:
    """A bundled fictional graph, timed relative to now. Its sources' `details["pack"]` names its pack."""
    raise HoplineError(f"There is no demo '{name}'.")
