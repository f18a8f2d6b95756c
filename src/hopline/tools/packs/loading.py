"""Reads a pack."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hopline.core.errors import HoplineError, did_you_mean
from hopline.tools.catalogue import OFFERED_WITHOUT_A_PACK
from hopline.tools.definition import Tool
from hopline.tools.packs.functions import BUNDLED_FOLDER, bundled_names
from hopline.traversal.relations import Relation

if TYPE_CHECKING:
    from hopline.cypher.examples import QueryExample
    from hopline.tools.packs.format import Term

_USUALLY_OFFERED = 10
_MOST_USEFUL = ("find", "describe", "follow", "schema")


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
    description: str = ""
    labels: Mapping[str, Term] = field(default_factory=dict)
    relations: Mapping[str, Term] = field(default_factory=dict)
    cypher_examples: Sequence[QueryExample] = ()

    @property
    def volatile(self) -> dict[str, tuple[str, ...]]:
        """The properties that go stale quickly, by label or relation type."""
        return {
            name: term.volatile
            for name, term in (*self.labels.items(), *self.relations.items())
            if term.volatile
        }


def load_pack(pack: str | os.PathLike[str], cypher_allow: Sequence[str] = ()) -> Pack:
    """A bundled pack by name, or a file. A mistake is a `FileError` with its line."""
    from hopline.cypher.examples import QueryExample
    from hopline.files.yaml import load_document
    from hopline.tools.packs.building import build_tool
    from hopline.tools.packs.format import PackFile

    is_bundled = pack in bundled_names()
    path = BUNDLED_FOLDER / pack / "pack.yaml" if is_bundled else _file(pack)
    document = load_document(path)
    written = document.parse(PackFile)
    if not is_bundled:  # The tests check those, which spares every cold call the time.
        from hopline.tools.packs.mistakes import check_pack

        check_pack(document, written)
    tools = []
    for name, entry in written.tools.items():
        try:
            tools.append(build_tool(name, entry, written.vocabulary, cypher_allow))
        except ValueError as error:
            raise document.error(f"{name}: {str(error).rstrip('.')}.", "tools", name, "cypher") from None
    return Pack(
        name=written.name or (path.parent.resolve().name if path.stem == "pack" else path.stem),
        impact=written.impact,
        prompt=written.prompt.strip(),
        examples=written.examples,
        tools=tools,
        offered=written.offer or _usual_offer(list(written.tools)),
        description=written.description.strip(),
        labels=written.vocabulary.labels,
        relations=written.vocabulary.relations,
        cypher_examples=[QueryExample(each.question, each.query) for each in written.cypher_examples],
    )


def _file(pack: str | os.PathLike[str]) -> Path:
    path = Path(pack).expanduser()
    if not path.suffix and len(path.parts) < 2 and not path.is_file():
        raise HoplineError(f"There is no pack or file '{pack}'. {did_you_mean(str(pack), bundled_names())}")
    return path


def _usual_offer(own: list[str]) -> list[str]:
    """The pack's tools, then built-in ones while there is room."""
    return list(dict.fromkeys([*own, *_MOST_USEFUL, *OFFERED_WITHOUT_A_PACK]))[:_USUALLY_OFFERED]
