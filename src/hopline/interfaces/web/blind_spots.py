"""For the overview: what the graph can't see, and how fresh its sources are."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from hopline.graph.loads.stored_sources import list_sources
from hopline.knowledge.proposal_records import SOURCE_FORMAT
from hopline.tools.toolbox import Toolbox
from hopline.traversal.coverage import coverage

_MOST_NAMED = 200


class SomeNames(BaseModel):
    total: int = 0
    names: list[str] = []


class SourceAge(BaseModel):
    name: str
    loaded_at: datetime
    stale: str | None
    """Why the last sync couldn't read it."""


class BlindSpots(BaseModel):
    """A part that is None wasn't worked out, or is not for this caller."""

    isolated: SomeNames | None = None
    """Services with no known dependency, either way."""
    unowned: SomeNames | None = None
    unmatched: list[dict[str, Any]] = []
    """Where an address is written that matches no service: `unit`, `via`, `file` and `line`."""
    next_steps: list[str] = []
    sources: list[SourceAge] = []


def blind_spots(toolbox: Toolbox) -> BlindSpots:
    """Each part takes the permission of the tool that would tell the same."""
    view, tools, found = toolbox.view(), {tool.name for tool in toolbox.available()}, BlindSpots()
    if "sample" in tools and (seen := coverage(view)):
        names = sorted(ref.name for ref in view.reader.identify(seen.isolated))
        found.isolated = SomeNames(total=len(names), names=names[:_MOST_NAMED])
    if "who_to_wake" in tools:
        values = toolbox.call("who_to_wake", {}).values
        if values.get("unowned") is not None:
            found.unowned = SomeNames(total=values["unowned_count"], names=values["unowned"])
    # File names, and why a file couldn't be read, are the owner's business.
    if toolbox.caller.principal is None:
        sources = [each for each in list_sources(toolbox.tenant) if each.format != SOURCE_FORMAT]
        found.sources = [
            SourceAge(name=each.name, loaded_at=each.loaded_at, stale=each.stale) for each in sources
        ]
        discovered = [each.details["discovery"] for each in sources if "discovery" in each.details]
        found.unmatched = [address for each in discovered for address in each["unmatched"]]
        found.next_steps = list(dict.fromkeys(each["next_step"] for each in discovered if each["next_step"]))
    return found
