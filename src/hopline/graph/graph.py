"""An open graph: the object behind `hopline.connect`."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from hopline.core.history import Version
from hopline.core.limits import cancellable
from hopline.core.results import Answer, Result, Suggestion
from hopline.engines.protocol import Progress
from hopline.graph.config import Config, load_config
from hopline.graph.runtime import GraphRuntime, Where, Who
from hopline.hooks.host import ActionFunction, Verifier
from hopline.hooks.verifier_settings import VERIFIER_SECONDS
from hopline.traversal.past import When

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
        self._runtime = GraphRuntime(graph, config, pack, tenant, principal)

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
        with self._runtime.recorded_write("load") as outcome:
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
        with self._runtime.recorded_write("sync") as outcome:
            report = sync(loader)
            outcome |= {"graph_version": report.graph_version, "stale": list(report.stale)}
        return report

    def sources(self) -> list[SourceReport]:
        """What was loaded, and when."""
        from hopline.graph.loads.stored_sources import list_sources

        return list_sources(self._runtime.owned_tenant("list sources"))

    def unload(self, *sources: Where) -> LoadReport:
        """Take out sources, by name, file or folder. What others assert too stays."""
        from hopline.graph.loads.stored_sources import unload

        names = [os.fspath(source) for source in sources]
        tenant = self._runtime.owned_tenant("unload")
        with self._runtime.recorded_write("unload", sources=names) as outcome:
            report = unload(tenant, names, self._runtime.location.base)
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

        tenant = self._runtime.owned_tenant("purge")
        with self._runtime.recorded_write("purge", sources=[os.fspath(source)]) as outcome:
            report = purge(tenant, os.fspath(source), self._runtime.location.base)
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
        past._runtime = self._runtime.as_of(when)
        return past

    def versions(self) -> list[Version]:
        """The versions that `as_of` can show, oldest first, each with its `number` and `written_at`."""
        return self._runtime.toolbox().versions()

    def export(self, path: Where | None, format: str | None = None) -> ExportReport:
        """Write the whole store as JSON Lines, or its facts as CSV, GraphML, Mermaid or DOT."""
        from hopline.graph.exports import export

        tenant = self._runtime.owned_tenant("export")
        with self._runtime.recorded_write("export"):
            return export(tenant, Path(path) if path else None, format, self._runtime.location.base)

    def upsert(
        self,
        *items: Items,
        source: str = "python",
        merge_above: float | None = None,
        embed: Embed | None = None,
    ) -> UpsertReport:
        """Write `Entity` and `Relation` instances, merged by key, all or nothing."""
        from hopline.graph.upserts import upsert

        tenant = self._runtime.owned_tenant("upsert")
        with self._runtime.recorded_write("upsert", source=source) as outcome:
            report = upsert(
                tenant,
                self._runtime.caller(),
                items,
                source,
                merge_above,
                embed,
                self._runtime.config.embeddings,
            )
            outcome["graph_version"] = report.graph_version
        return report

    def call(self, tool: str, /, *, principal: Who = None, **arguments: Any) -> Result:
        """Run one tool. Bad arguments and unknown names are outcomes, not exceptions."""
        return self._runtime.toolbox(principal).call(tool, arguments)

    async def acall(self, tool: str, /, *, principal: Who = None, **arguments: Any) -> Result:
        """`call` in a worker thread. Cancelling it stops the walk at its next hop."""
        import asyncio

        with cancellable():
            return await asyncio.to_thread(self.call, tool, principal=principal, **arguments)

    def ask(
        self,
        question: str | Suggestion,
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
        question: str | Suggestion,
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

        return Conversation(self._runtime, model, tools, principal, on_step)

    def summary(
        self, tool: str, /, *, model: Model | str | None = None, principal: Who = None, **arguments: Any
    ) -> Result:
        """`describe` or `clusters`, with a few checked sentences by a model."""
        from hopline.graph.conversation import summary

        return summary(self._runtime, tool, arguments, model, principal)

    def review(self, *, principal: Who = None) -> Review:
        """The queue of proposals, for a caller with the permission to decide on them."""
        from hopline.graph.review import Review

        return Review(self._runtime.toolbox(principal))

    def add_verifier(self, what: str, verifier: Verifier, *, timeout: float = VERIFIER_SECONDS) -> None:
        """Check `Label.property`, or the edges of a relation, live whenever a result cites it."""
        self._runtime.host.add_verifier(what, verifier, timeout)

    def add_action(
        self,
        name: str,
        handler: ActionFunction,
        *,
        prerequisites: Mapping[str, ActionFunction] | None = None,
        timeout: float = 5.0,
    ) -> None:
        """Let `run_action` call the handler, once the authorizer and every prerequisite have returned True."""
        self._runtime.host.add_action(name, handler, prerequisites or {}, timeout)

    def set_authorizer(self, authorizer: ActionFunction | None, *, timeout: float = 5.0) -> None:
        """Say who may run which action. With none, no action runs."""
        self._runtime.host.set_authorizer(authorizer, timeout)

    def close(self) -> None:
        self._runtime.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _loader(self, doing: str, progress: Progress | None, options: Mapping[str, Any]) -> Loader:
        from hopline.graph.loads.load import Loader, checked_options

        return Loader(
            self._runtime.owned_tenant(doing),
            self._runtime.location.base,
            self._runtime.config.source_settings,
            checked_options(options),
            progress or (lambda stage: None),
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._runtime, name)
