"""The one path that every call takes: permit, validate, run, audit."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hopline.audit.trail import Trail
from hopline.core.errors import HoplineError, OutOfTime, Refusal, did_you_mean
from hopline.core.history import Version
from hopline.core.limits import Limits
from hopline.core.phrases import joined
from hopline.core.policy import Caller
from hopline.core.results import Result, Unresolved
from hopline.core.values import encodable
from hopline.engines.tenant import Tenant
from hopline.knowledge.caller_view import CallerView
from hopline.tools.catalogue import CYPHER, OFFERED_WITHOUT_A_PACK, Catalogue, may_use, why_barred
from hopline.tools.definition import Tool
from hopline.tools.pack import Pack
from hopline.tools.sentences import sentence, staleness
from hopline.tools.validation import validated
from hopline.traversal.citations import cite
from hopline.traversal.paths import edges_shown
from hopline.traversal.version_lookup import When, kept_versions, past_tenant
from hopline.traversal.view import View

_ABOUT_ENOUGH_TOOLS = 10
_MAY_HAVE_LANDED = (
    "It may or may not have been stored. Read it back, or repeat it with the same idempotency_key."
)


def new_run() -> str:
    return os.urandom(6).hex()


@dataclass(frozen=True)
class Toolbox:
    """One caller's tools on one tenant's graph. The router, the agent and every interface work through it."""

    caller: Caller
    tenant: Tenant
    catalogue: Catalogue
    pack: Pack | None
    limits: Limits
    trail: Trail
    offer_cypher: bool = False
    embeddings: str | None = None
    checks: Sequence[Callable[[Toolbox, View, Result], None]] = ()
    """Each may amend a result before it is audited and returned."""

    def asking(self, question: str | None) -> Toolbox:
        """The same tools, with their calls audited as one run."""
        return replace(self, caller=replace(self.caller, question=question, run=new_run()))

    def as_of(self, when: When) -> Toolbox:
        """The tools that read, on the graph as it was. Raises `NoHistory` where that can't be had."""
        tenant = past_tenant(self.tenant, self.caller, when)
        # A live check says how things are now, which is no evidence about the past.
        return replace(self, caller=replace(self.caller, is_in_the_past=True), tenant=tenant, checks=())

    def versions(self) -> list[Version]:
        """Those that `as_of` can show, oldest first."""
        return [version for version in kept_versions(self.tenant.facts, self.caller) if version.number]

    def view(self, limits: Limits | None = None) -> View:
        """A fresh view, with a deadline of its own. What is read from it directly isn't audited."""
        bounds = limits.within(self.limits) if limits else self.limits
        impact, relations = (self.pack.impact, self.pack.relations) if self.pack else ((), {})
        return CallerView(self.tenant, self.caller, bounds, impact, self.embeddings, relations)

    def permitted(self) -> list[Tool[Any]]:
        return [tool for tool in self.catalogue.values() if may_use(self.caller, tool)]

    def available(self) -> list[Tool[Any]]:
        """The permitted tools that the graph has the data for."""
        schema = self.view().schema
        has_cypher = self.caller.access.unrestricted or self.tenant.facts.filters_cypher
        usable = (tool for tool in self.permitted() if has_cypher or not tool.runs_cypher)
        return [tool for tool in usable if not tool.missing(schema)]

    def offered(self, names: Iterable[str] | None = None) -> list[Tool[Any]]:
        """The tools for a model: those named, or else the pack's choice."""
        available = {tool.name: tool for tool in self.available()}
        if names is None:
            chosen = [name for name in (self.pack.offered if self.pack else ()) if name in available]
            # Where the graph lacks the data for most of a pack's tools, the general ones fill their places.
            room = max(0, _ABOUT_ENOUGH_TOOLS - len(chosen))
            general = [name for name in OFFERED_WITHOUT_A_PACK if name in available and name not in chosen]
            names = [*chosen, *general[:room], *([CYPHER] if self.offer_cypher else [])]
        else:
            names, permitted = list(names), [tool.name for tool in self.permitted()]
            if unknown := [name for name in names if name not in permitted]:
                raise HoplineError(
                    f"There is no tool '{unknown[0]}' to offer. {did_you_mean(unknown[0], permitted)}"
                )
        return [available[name] for name in dict.fromkeys(names) if name in available]

    def sentence(self, result: Result) -> str:
        return sentence(result, self.catalogue.get(result.tool))

    def call(self, name: str, arguments: Mapping[str, Any]) -> Result:
        """Outcomes are returned, refusals among them. A failing engine raises `HoplineError`."""
        with self.trail.span("execute_tool", name if name in self.catalogue else "unknown"):
            begun = self._begin(name, arguments)
            started = time.perf_counter()
            try:
                result = self._run(name, arguments)
            except Exception as error:
                failed = Result(tool=name, elapsed_ms=_ms_since(started))
                self.trail.call(self.caller, arguments, failed, str(error) or type(error).__name__, begun)
                raise
            result.tool, result.elapsed_ms = name, _ms_since(started)
            self.trail.call(self.caller, arguments, result, begun=begun)
            return result

    def _begin(self, name: str, arguments: Mapping[str, Any]) -> str | None:
        tool = self.catalogue.get(name)
        if tool and tool.writes and may_use(self.caller, tool):
            return self.trail.begin(self.caller, name, arguments=arguments)
        return None

    def _run(self, name: str, arguments: Mapping[str, Any]) -> Result:
        tool = self.catalogue.get(name)
        # A server has no snapshots, so a read that a write overtook is made once more.
        for _ in range(1 if tool is None or tool.writes else 2):
            view = self.view(tool.limits if tool else None)
            result = self._outcome(view, name, arguments)
            if not (doubt := view.reader.doubt()) or result.reason == "timeout":
                break
        if doubt:
            result.total_exact = False
        advice = view.reader.advice() if result.reason == "timeout" else ()
        result.hint = joined(result.hint, doubt, *advice, staleness(view.stale_sources))
        result.message = joined(result.message, *dict.fromkeys(view.caveats))
        result.graph_version, result.loaded_at = view.reader.version, view.loaded_at
        return result

    def _outcome(self, view: View, name: str, arguments: Mapping[str, Any]) -> Result:
        tool = self.catalogue.get(name)
        try:
            if tool is None or not may_use(self.caller, tool):
                others = did_you_mean(name, (each.name for each in self.permitted()), most=40)
                raise Refusal(
                    f"You have no tool '{name}'. {(tool and why_barred(self.caller, tool)) or others}"
                )
            self._check_hiding(view)
            if lacking := tool.missing(view.schema):
                raise Refusal(lacking)
            result = _cited(view, tool, arguments)
            for check in self.checks:
                check(self, view, result)
        except Unresolved as stop:
            result = Result(outcome=stop.outcome, message=encodable(str(stop)), candidates=stop.candidates)
        except Refusal as refusal:
            result = Result(outcome="refused", message=encodable(str(refusal)))
        except OutOfTime as late:
            message = joined(f"No answer within {view.deadline.seconds:g} s.", str(late))
            advice = "Try again." if str(late) else "Ask something narrower."
            result = Result(outcome="refused", message=message)
            result.cut("timeout", _MAY_HAVE_LANDED if tool and tool.writes else advice)
        return result

    def _check_hiding(self, view: View) -> None:
        """Any other slip in a policy shows too little. One in `hide_properties` would show too much."""
        access = self.caller.access
        if not access.hidden:
            return
        misses = view.reader.cache.get(("near misses", access), lambda: access.near_misses(view.schema))
        for given, meant in misses.items():
            whole = View(self.tenant, Caller(self.caller.tenant), self.limits).schema
            if given not in whole.properties:
                raise HoplineError(
                    f"Principal '{self.caller.name}' has '{given}' in hide_properties, which hides nothing. "
                    f"Write '{meant}', which is then hidden on every node and edge."
                )


def _cited(view: View, tool: Tool[Any], arguments: Mapping[str, Any]) -> Result:
    with view.memory, edges_shown(view.reader) as edges:
        result = tool.run(view, validated(tool, arguments))
    try:
        result.citations = result.citations or cite(view, result.rows, edges)
    except OutOfTime:
        view.caveats.append("There was no time left to look up where the hops come from.")
    return result


def _ms_since(started: float) -> float:
    return round((time.perf_counter() - started) * 1000, 3)
