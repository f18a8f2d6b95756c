"""Joins what the host has registered to the path that every call takes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from hopline.core.records import SOURCE_KIND
from hopline.core.results import Result
from hopline.engines.protocol import Engine
from hopline.hooks.host import Host
from hopline.hooks.verifier_settings import VERIFIER_SECONDS
from hopline.tools.pack import Pack
from hopline.tools.toolbox import Toolbox
from hopline.traversal.view import View

if TYPE_CHECKING:
    from hopline.hooks.live_values import Cited


@dataclass(frozen=True)
class LiveCheck:
    """One of a toolbox's `checks`."""

    host: Host

    def __call__(self, toolbox: Toolbox, view: View, result: Result) -> None:
        volatile = _volatile(toolbox.pack, view)
        if view.caller.access.unrestricted:
            self.host.warn_of_idle_verifiers(view.schema)
        if (volatile or self.host.verifiers) and result.outcome == "answered":
            from hopline.hooks.live_values import check_live

            check_live(view, result, volatile, self.host.verifiers)


def _volatile(pack: Pack | None, view: View) -> list[str]:
    """A label's volatile properties, and each relation that has any: its edges are checked as a whole."""
    marked = pack.volatile if pack else {}
    schema = view.schema
    return [
        *(f"{label}.{name}" for label, names in marked.items() if label in schema.labels for name in names),
        *(relation for relation, names in marked.items() if names and relation in schema.types),
    ]


def add_demo_verifiers(host: Host, demo: Engine) -> None:
    """A demo may come with a fictional system of record: its `live` values, by node id, overrule the graph's."""
    for source in demo.records(SOURCE_KIND):
        live: Mapping[str, Mapping[str, Any]] = source.body["details"].get("live", {})
        known = {
            (i, f"{i.partition(':')[0]}.{n}"): value for i, node in live.items() for n, value in node.items()
        }
        for what in {what for _, what in known} - host.verifiers.keys():
            host.add_verifier(what, partial(_look_up, known), VERIFIER_SECONDS)


def _look_up(known: Mapping[tuple[str, str], Any], cited: Cited) -> Any:
    return known.get((cited.id, cited.what), cited.value)
