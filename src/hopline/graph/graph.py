"""An open graph: the object behind `hopline.connect`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from hopline.audit.log import AuditLog
from hopline.audit.spans import Spans
from hopline.audit.trail import Trail
from hopline.core.cache import Cache
from hopline.core.errors import HoplineError
from hopline.core.history import Version
from hopline.core.limits import cancellable
from hopline.core.policy import DEFAULT_TENANT, Caller, Principal
from hopline.core.results import Answer, Result
from hopline.engines.embedded.store_folder import is_store
from hopline.engines.protocol import Progress
from hopline.engines.tenant import Tenant, Tenants, checked_name
from hopline.graph.config import Config, load_config
from hopline.graph.location import DEFAULT_STORE, locate
from hopline.hooks.host import ActionFunction, Host, Verifier
from hopline.hooks.verifier_settings import VERIFIER_SECONDS
from hopline.packs import load_pack
from hopline.packs.functions import bundled_names
from hopline.questions.explore.tool import EXPLORE
from hopline.tools.builtin.actions import run_action_tool
from hopline.tools.catalogue import Catalogue, catalogue
from hopline.tools.cypher import cypher_tool
from hopline.tools.live_check import LiveCheck, add_demo_verifiers
from hopline.tools.pack import Pack
from hopline.tools.toolbox import Toolbox, new_run
from hopline.traversal.past import When, past_tenant, point_in_history

if TYPE_CHECKING:
    from pydantic_ai.models import Model

    from hopline.graph.conversation import Conversation, OnStep
    from hopline.graph.exports import ExportReport
    from hopline.graph.loads.load import Loader
    from hopline.graph.loads.reports import LoadReport, SourceReport, SyncReport
    from hopline.graph.purge import PurgeReport
    from hopline.graph.review import Review
    from hopline.graph.upserts import Items, UpsertReport
    from hopline.traversal.embeddings import Embed

Where = str | PathLike[str]
Who = str | Principal | None


def connect(
    graph: Where | Sequence[Where] | None = None,
    config: Where | Mapping[str, Any] | None = None,
    pack: Where | None = None,
    tenant: str | None = None,
    principal: Who = None,
) -> Graph:
    """Open a store, source files, a demo or a server. Nothing is created until the first `load`.

    `config` is a file, or a mapping with the same keys; by default, `hopline.yaml` if there is one.
    """
    return Graph(graph, load_config(config), pack, tenant, principal)


class Graph:
    """Threads may share one. `principal=` on a call replaces the principal that it was opened with."""

    def __init__(
        self,
        graph: Where | Sequence[Where] | None,
        config: Config,
        pack: Where | None,
        tenant: str | None,
        principal: Who,
    ) -> None:
        self.config = config
        self._tenant = tenant if tenant is not None else config.tenant
        self._principal = principal
        self._callers = Cache(256)
        checked_name(self.caller().tenant)
        self._pack = os.fspath(pack) if pack is not None else config.pack
        self._equipment = Cache(8)
        self._host = Host(config.verifiers)
        if self._pack:
            self._equipped(self._pack)
        given = [graph] if isinstance(graph, str | PathLike) else graph or ()
        from_environment = [name] if (name := os.environ.get("HOPLINE_GRAPH")) else []
        names = [os.fspath(each) for each in given] or from_environment or config.graph or [DEFAULT_STORE]
        self.location = locate(names, config)
        if self.location.name.startswith("demo:"):
            add_demo_verifiers(self._host, self.location.open(DEFAULT_TENANT))
        self._tenants = Tenants(lambda name: self.location.tenant(name, config))
        self._spans = Spans(config.telemetry) if config.telemetry else None
        self._checks = (LiveCheck(self._host),)
        self._trail: Trail | None = None
        self._pasts: tuple[When, Cache] | None = None

    def load(
        self,
        *paths: Where,
        progress: Progress | None = None,
        name: str | None = None,
        token_env: str | None = None,
        **options: Any,
    ) -> LoadReport:
        """Read sources into the graph, all or nothing. Each replaces what it asserted before.

        Args:
            paths: Files, folders, `http(s)://` URLs, or `"-"` for standard input. What hasn't changed isn't parsed.
            progress: Called with a few words as each stage starts.
            name: What to call the source, where it is one URL or standard input.
            token_env: The environment variable that holds a bearer token for the URLs.
            options: Any key of the configuration's `sources:`, such as `infer=False`. Reloads remember them.

        Example:
            >>> report = graph.load("examples/estate")
            >>> report.changes.edges.added.count > 0
            True
        """
        from hopline.graph.loads.inputs import wanted_from

        loader = self._loader("load", progress, options)
        with self._recorded_write("load") as outcome:
            report = loader.load(wanted_from(paths, name, token_env))
            outcome["graph_version"] = report.graph_version
        return report

    def sync(self, *, progress: Progress | None = None) -> SyncReport:
        """Load again every file, folder and URL, with the options that each had.

        One that can't be read keeps its old facts, and is listed in the report's `stale`.

        Example:
            >>> graph.sync().stale
            {}
        """
        from hopline.graph.loads.sync import sync

        loader = self._loader("sync", progress, {})
        with self._recorded_write("sync") as outcome:
            report = sync(loader)
            outcome |= {"graph_version": report.graph_version, "stale": list(report.stale)}
        return report

    def sources(self) -> list[SourceReport]:
        """What was loaded, and when."""
        from hopline.graph.loads.stored_sources import list_sources

        return list_sources(self.owned_tenant("list sources"))

    def unload(self, *sources: Where) -> LoadReport:
        """Take out sources, by name, file or folder. What others assert too stays."""
        from hopline.graph.loads.stored_sources import unload

        names = [os.fspath(source) for source in sources]
        tenant = self.owned_tenant("unload")
        with self._recorded_write("unload", sources=names) as outcome:
            report = unload(tenant, names, self.location.base)
            outcome["graph_version"] = report.graph_version
        return report

    def purge(self, source: Where) -> PurgeReport:
        """Take a source out, and erase it from every past version. This can't be undone.

        Args:
            source: Its name or its file. It needn't still be loaded.

        Example:
            >>> graph.purge("people.csv").versions  # doctest: +SKIP
            3
        """
        from hopline.graph.purge import purge

        tenant = self.owned_tenant("purge")
        with self._recorded_write("purge", sources=[os.fspath(source)]) as outcome:
            report = purge(tenant, os.fspath(source), self.location.base)
            outcome["graph_version"] = report.graph_version
        return report

    def as_of(self, when: When) -> Graph:
        """The graph as it was, read-only. It shares this graph's files, so closing either closes both.

        Raises `HoplineError` where that version isn't kept, or where a principal lacks `history: true`.

        Args:
            when: A version's number, a moment such as `"2026-03-01T09:00Z"`, or how long ago, such as `"7d"`.

        Example:
            >>> graph.as_of(1).call("schema").graph_version  # doctest: +SKIP
            1
        """
        past = copy(self)
        past._pasts = (point_in_history(when), Cache(64))
        past._tenant_of(self.caller())  # So that it fails now, and not at the first call.
        return past

    def versions(self) -> list[Version]:
        """The versions that `as_of` can show, oldest first, each with its `number` and `written_at`."""
        return self.toolbox().versions()

    def export(self, path: Where | None, format: str | None = None) -> ExportReport:
        """Write the whole store as JSON Lines, or its facts as CSV, GraphML, Mermaid or DOT."""
        from hopline.graph.exports import export

        tenant = self.owned_tenant("export")
        with self._recorded_write("export"):
            return export(tenant, Path(path) if path else None, format, self.location.base)

    def upsert(
        self,
        *items: Items,
        source: str = "python",
        merge_above: float | None = None,
        embed: Embed | None = None,
    ) -> UpsertReport:
        """Write `Entity` and `Relation` instances, merged by key, all or nothing."""
        from hopline.graph.upserts import upsert

        tenant = self.owned_tenant("upsert")
        with self._recorded_write("upsert", source=source) as outcome:
            report = upsert(tenant, self.caller(), items, source, merge_above, embed, self.config.embeddings)
            outcome["graph_version"] = report.graph_version
        return report

    def call(self, tool: str, /, *, principal: Who = None, **arguments: Any) -> Result:
        """Run one tool. Bad arguments and unknown names are outcomes, not exceptions."""
        return self.toolbox(principal).call(tool, arguments)

    async def acall(self, tool: str, /, *, principal: Who = None, **arguments: Any) -> Result:
        """`call` in a worker thread. Cancelling it stops the walk at its next hop."""
        import asyncio

        with cancellable():
            return await asyncio.to_thread(self.call, tool, principal=principal, **arguments)

    def ask(
        self,
        question: str,
        model: Model | str | None = None,
        tools: Sequence[str] | None = None,
        output_type: type[Any] | None = None,
        *,
        principal: Who = None,
    ) -> Answer:
        """Answer a question with a model, or with the router where none is given or configured."""
        return self.conversation(model, tools, principal=principal).ask(question, output_type)

    async def aask(
        self,
        question: str,
        model: Model | str | None = None,
        tools: Sequence[str] | None = None,
        output_type: type[Any] | None = None,
        *,
        principal: Who = None,
    ) -> Answer:
        """`ask`, for a caller with an event loop."""
        return await self.conversation(model, tools, principal=principal).aask(question, output_type)

    def conversation(
        self,
        model: Model | str | None = None,
        tools: Sequence[str] | None = None,
        *,
        principal: Who = None,
        on_step: OnStep | None = None,
    ) -> Conversation:
        """For questions that refer to earlier ones. `on_step` is called as each tool call ends."""
        from hopline.graph.conversation import Conversation

        return Conversation(self, model, tools, principal, on_step)

    def summary(
        self, tool: str, /, *, model: Model | str | None = None, principal: Who = None, **arguments: Any
    ) -> Result:
        """`describe` or `clusters`, with a few checked sentences by a model."""
        from hopline.graph.conversation import summary

        return summary(self, tool, arguments, model, principal)

    def review(self, *, principal: Who = None) -> Review:
        """The queue of proposals, for a caller with the permission to decide on them."""
        from hopline.graph.review import Review

        return Review(self.toolbox(principal))

    def add_verifier(self, what: str, verifier: Verifier, *, timeout: float = VERIFIER_SECONDS) -> None:
        """Check `Label.property`, or the edges of a relation, live whenever a result cites it."""
        self._host.add_verifier(what, verifier, timeout)

    def add_action(
        self,
        name: str,
        handler: ActionFunction,
        *,
        prerequisites: Mapping[str, ActionFunction] | None = None,
        timeout: float = 5.0,
    ) -> None:
        """Let `run_action` call the handler, once the authorizer and every prerequisite have returned True."""
        self._host.add_action(name, handler, prerequisites or {}, timeout)

    def set_authorizer(self, authorizer: ActionFunction | None, *, timeout: float = 5.0) -> None:
        """Say who may run which action. With none, no action runs."""
        self._host.set_authorizer(authorizer, timeout)

    def close(self) -> None:
        self._tenants.close()
        if self._spans:
            self._spans.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # What follows is for Hopline's own interfaces, and is not public.

    def caller(self, principal: Who = None, tenant: str | None = None) -> Caller:
        who = self._principal if principal is None else principal
        tenant = self._tenant if tenant is None else tenant
        if who is None or isinstance(who, str):
            return self._callers.get((who, tenant), lambda: self.config.caller(who, tenant))
        return self.config.caller(who, tenant)

    def toolbox(self, principal: Who = None, tenant: str | None = None, holder: str | None = None) -> Toolbox:
        """A caller's tools, as one run in the audit log."""
        is_past = self._pasts is not None
        caller = replace(self.caller(principal, tenant), run=new_run(), holder=holder, is_in_the_past=is_past)
        graphs = self._tenant_of(caller)
        pack, tools = self._equipped(self._pack or graphs.facts.suggested_pack())
        limits = (
            caller.principal.limits.within(self.config.limits) if caller.principal else self.config.limits
        )
        return Toolbox(
            caller,
            graphs,
            tools,
            pack,
            limits,
            self.trail,
            self.config.cypher,
            self.config.embeddings,
            () if is_past else self._checks,
        )

    def owned_tenant(self, doing: str) -> Tenant:
        """The tenant's engines, with no policy between. Only the owner may have them."""
        caller = self.caller()
        if caller.principal is not None:
            raise HoplineError(f"Only the store's owner may {doing}, and this is principal '{caller.name}'.")
        return self._tenant_of(caller)

    @property
    def trail(self) -> Trail:
        # Made late, since the log's place depends on whether the first load has made the store.
        if (trail := self._trail) is None:
            path = self.config.audit.path or self.location.audit_path()
            trail = Trail(AuditLog(path, self.config.audit), self._spans)
            if self.location.root is None or is_store(self.location.root):
                self._trail = trail
        return trail

    def _tenant_of(self, caller: Caller) -> Tenant:
        present = self._tenants[caller.tenant]
        if self._pasts is None:
            return present
        when, found = self._pasts
        return found.get((present, caller.sees_history), lambda: past_tenant(present, caller, when))

    def _loader(self, doing: str, progress: Progress | None, options: Mapping[str, Any]) -> Loader:
        from hopline.graph.loads.load import Loader, checked_options

        return Loader(
            self.owned_tenant(doing),
            self.location.base,
            self.config.source_settings,
            checked_options(options),
            progress or (lambda stage: None),
        )

    @contextmanager
    def _recorded_write(self, event: str, **fields: Any) -> Iterator[dict[str, Any]]:
        """As `Trail.write`, but a first load is recorded afterwards: it makes the folder that holds the log."""
        root = self.location.root
        if self.config.audit.path or root is None or is_store(root):
            with self.trail.write(self.caller(), event, **fields) as outcome:
                yield outcome
        else:
            yield fields
            self.trail.event(self.caller(), event, **fields)

    def _equipped(self, pack_name: str | None) -> tuple[Pack | None, Catalogue]:
        def equip() -> tuple[Pack | None, Catalogue]:
            # Stored data may suggest a bundled pack, but never a file.
            may_load = pack_name == self._pack or pack_name in bundled_names()
            pack = load_pack(pack_name, self.config.cypher_allow) if pack_name and may_load else None
            configured = (EXPLORE, cypher_tool(self.config.cypher_allow), run_action_tool(self._host))
            return pack, catalogue([*configured, *(pack.tools if pack else ())])

        return self._equipment.get(pack_name, equip)
