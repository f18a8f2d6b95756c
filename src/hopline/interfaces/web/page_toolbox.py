"""The toolbox that the page's questions go through, which applies its controls to whatever calls are made."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hopline.core.results import Result
from hopline.tools.schemas import portable_schema
from hopline.tools.toolbox import Toolbox

_ONLY_READS = "Nothing was stored, because opening a link only reads. To store it, press Ask."


@dataclass(frozen=True)
class PageToolbox(Toolbox):
    """Changing a call here, and not afterwards, gives an answer whose words, notes and caveats fit its rows."""

    may_write: bool = False
    """Anyone can write a link, so only a question that the reader sent may store anything."""
    depth: int | None = None
    """Replaces the depth of every call that takes one."""
    all_rows: bool = False
    """Every list is as long as its tool allows."""
    whole_walks: bool = False
    """So is a list of paths for which no length was asked. Its first page is all one hop, which hides its shape."""

    def call(self, name: str, arguments: Mapping[str, Any]) -> Result:
        if name in self.catalogue and self.catalogue[name].writes and not self.may_write:
            refusal = Result(tool=name, outcome="refused", message=_ONLY_READS)
            self.trail.call(self.caller, arguments, refusal)
            return refusal
        given = self.adjusted(name, arguments)
        result = super().call(name, given)
        is_cut_walk = result.reason == "row_limit" and any(row.get("path") for row in result.rows)
        if self.whole_walks and is_cut_walk and "limit" not in given and (longest := self._longest(name)):
            return super().call(name, given | longest)
        return result

    def adjusted(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments, with the reader's depth and length in place."""
        given = dict(arguments)
        if self.depth is not None and (depth := self._schema_of(name, "depth")):
            given["depth"] = min(self.depth, depth.get("maximum", self.depth))
        return given | self._longest(name) if self.all_rows else given

    def _longest(self, name: str) -> dict[str, int]:
        most = self._schema_of(name, "limit").get("maximum")
        return {"limit": most} if most else {}

    def _schema_of(self, name: str, argument: str) -> dict[str, Any]:
        if name not in self.catalogue:
            return {}
        return dict(portable_schema(self.catalogue[name].arguments)["properties"].get(argument, {}))
