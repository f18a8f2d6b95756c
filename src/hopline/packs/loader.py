"""Reads a pack."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from hopline.core.errors import HoplineError, did_you_mean
from hopline.files.entry_points import PACKS, plugin_file, plugin_names
from hopline.packs.functions import BUNDLED_FOLDER, bundled_names
from hopline.tools.catalogue import OFFERED_WITHOUT_A_PACK
from hopline.tools.pack import Pack

_USUALLY_OFFERED = 10
_MOST_USEFUL = ("find", "describe", "follow", "schema")


def load_pack(pack: str | os.PathLike[str], cypher_allow: Sequence[str] = ()) -> Pack:
    """A bundled or installed pack by name, or a file. A mistake is a `FileError` with its line."""
    from hopline.cypher.examples import QueryExample
    from hopline.files.yaml import load_document
    from hopline.packs.pack_file import PackFile
    from hopline.packs.tool_builder import build_tool

    is_bundled = pack in bundled_names()
    path = BUNDLED_FOLDER / pack / "pack.yaml" if is_bundled else _file(pack)
    document = load_document(path)
    written = document.parse(PackFile)
    if not is_bundled:  # The tests check those, which spares every cold call the time.
        from hopline.packs.pack_validation import check_pack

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
        forbidden=written.forbid,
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
        if str(pack) in (installed := plugin_names(PACKS)):
            return plugin_file(PACKS, str(pack))
        names = [*bundled_names(), *installed]
        raise HoplineError(f"There is no pack or file '{pack}'. {did_you_mean(str(pack), names)}")
    return path


def _usual_offer(own: list[str]) -> list[str]:
    """The pack's tools, then built-in ones while there is room."""
    return list(dict.fromkeys([*own, *_MOST_USEFUL, *OFFERED_WITHOUT_A_PACK]))[:_USUALLY_OFFERED]
