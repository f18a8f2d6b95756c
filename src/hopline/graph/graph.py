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
from hopline.traversal.version_lookup import When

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

    Args:
        graph: A store's folder, one or more files or folders to read on the spot, `demo:NAME`, or a server's
            URL. By default `HOPLINE_GRAPH`, or else the configured graph, or else `.hopline`.
        config: A file, or a mapping with the same keys. By default, `hopline.yaml` if there is one.
        pack: A bundled pack's name, or a pack file.
        tenant: Which of the separate graphs in a store or on a server to use.
        principal: Who is asking: a name from the configuration, or a `Principal`. By default, the store's owner.

    Example:
        >>> with hopline.connect("demo:ops") as demo:
        ...     demo.call("impact", entity="kafka").total
        12
    """
    return Graph(graph, load_config(config), pack, tenant, principal)


class Graph:
    """An open graph, from `connect`. Use it in a `with` block, or call `close`.

    Threads may share one, and processes may share a store. Only the store's owner may use the methods that load,
    write or export facts.

    Example:
        >>> with hopline.connect("shop-graph") as shop:
        ...     report = shop.load("examples/estate")
        ...     print(shop.ask("Who owns stock?").text)
        stock is owned by warehouse.
    """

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
            paths: Files, folders, `http(s)://` URLs, or `"-"` for standard input. What hasn't changed isn't
                parsed.
            progress: Called with a few words as each stage starts.
            name: What to call the source, where it is one URL or standard input.
            token_env: The environment variable that holds a bearer token for the URLs.
            options: Any key of the configuration's `sources:`, such as `infer=False`. Reloads remember them.

        Example:
            >>> report = graph.load("examples/estate/compose.yaml")
            >>> report.labels["Service"]
            8
        """
        from hopline.graph.loads.inputs import wanted_from

        loader = self._loader("load", progress, options)
        with self._runtime.recorded_write("load") as outcome:
            report = loader.load(wanted_from(paths, name, token_env))
            outcome["graph_version"] = report.graph_version
        return report

    def sync(self, *, progress: Progress | None = None) -> SyncReport:
        """Load every file, folder and URL again, with the options that each had.

        One that can't be read keeps its old facts, and is listed in the report's `stale`.

        Args:
            progress: Called with a few words as each stage starts.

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
        """List what was loaded, and when.

        Example:
            >>> "examples/estate/rota.csv" in [source.name for source in graph.sources()]
            True
        """
        from hopline.graph.loads.stored_sources import list_sources

        return list_sources(self._runtime.owned_tenant("list sources"))

    def unload(self, *sources: Where) -> LoadReport:
        """Take sources out. What other sources assert too stays, and past versions keep what they had.

        Args:
            sources: Their names, their files, or a folder that holds them.

        Example:
            >>> graph.unload("examples/estate/incidents.csv").changes.nodes.removed.count
            2
        """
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
            >>> graph.purge("examples/estate/rota.csv").versions
            1
        """
        from hopline.graph.purge import purge

        tenant = self._runtime.owned_tenant("purge")
        with self._runtime.recorded_write("purge", sources=[os.fspath(source)]) as outcome:
            report = purge(tenant, os.fspath(source), self._runtime.location.base)
            outcome["graph_version"] = report.graph_version
        return report

    def as_of(self, when: When) -> Graph:
        """The graph as it was, read-only. It shares this graph's open files, and needs no closing of its own.

        Raises `HoplineError` where that version isn't kept, or where a principal lacks `history: true`.

        Args:
            when: A version's number, a moment such as `"2026-03-01T09:00Z"`, or how long ago, such as `"7d"`.

        Example:
            >>> _ = graph.unload("examples/estate/incidents.csv")
            >>> graph.as_of(1).call("sample", label="Incident").total
            2
        """
        past = copy(self)
        past._runtime = self._runtime.as_of(when)
        return past

    def versions(self) -> list[Version]:
        """List the versions that `as_of` can show, oldest first.

        Example:
            >>> [version.number for version in graph.versions()]
            [1]
        """
        return self._runtime.toolbox().versions()

    def export(self, path: Where | None, format: str | None = None) -> ExportReport:
        """Write a backup of the store, or its facts in another format.

        Args:
            path: The file, or for CSV a folder. None is standard output.
            format: `jsonl`, `csv`, `graphml`, `mermaid` or `dot`. By default, the one that the path's ending
                implies.

        Example:
            >>> graph.export("backup.jsonl.gz").format
            'jsonl'
        """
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
        """Write instances of your own `Entity` and `Relation` classes, all or nothing.

        A stored entity takes the fields that were set or changed in place, and keeps the rest: None doesn't clear
        one. A relation writes its two ends, and replaces the edge of its type between them.

        Args:
            items: Entities and relations, or iterables of them.
            source: The source that they belong to, which `unload` takes out. `sync` leaves it alone from then on.
            merge_above: Merge a new entity into one of its label whose name is more similar than this, from 0 to
                1.
            embed: Turns texts into vectors, in place of the configuration's `embeddings` model.

        Example:
            >>> class Service(hopline.Entity):
            ...     name: str
            ...     language: str
            >>> graph.upsert(Service(name="stock", language="Go")).updated
            1
        """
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
        """Run one tool. A bad argument or an unknown name is the result's `outcome`, and raises nothing.

        Args:
            tool: The tool's name.
            principal: Who is asking, in place of the principal that the graph was opened with.
            arguments: The tool's own arguments.

        Example:
            >>> [row["name"] for row in graph.call("impact", entity="orders-db", depth=1).rows]
            ['checkout', 'payments']
        """
        return self._runtime.toolbox(principal).call(tool, arguments)

    async def acall(self, tool: str, /, *, principal: Who = None, **arguments: Any) -> Result:
        """The async form of `call`, with the same parameters. Cancelling it stops the walk at its next hop.

        Example:
            >>> import asyncio
            >>> asyncio.run(graph.acall("impact", entity="stock-db")).total
            5
        """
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
        """Answer a question in words. A model's reply is checked against the results of its calls.

        Args:
            question: The question.
            model: A model's name, such as `anthropic:claude-sonnet-5-5`, or a pydantic-ai model. By default, the
                configured one. With none, the router answers.
            tools: The tools to offer. By default, the pack's choice.
            output_type: A pydantic class for the model to fill in. The instance is the answer's `output`.
            principal: Who is asking, in place of the principal that the graph was opened with.

        Example:
            >>> print(graph.ask("What breaks if orders-db goes down?").text)
            5 entities depend on orders-db within 2 hops: checkout, payments, ...
        """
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
        """The async form of `ask`, with the same parameters.

        Example:
            >>> import asyncio
            >>> asyncio.run(graph.aask("What does stock need?")).outcome
            'answered'
        """
        return await self.conversation(model, tools, principal=principal).aask(question, output_type)

    def conversation(
        self,
        model: Model | str | None = None,
        tools: Sequence[str] | None = None,
        *,
        principal: Who = None,
        on_step: OnStep | None = None,
    ) -> Conversation:
        """Start a series of questions. With a model, each may refer to earlier ones.

        The router reads each question by itself, so with no model, name what you mean each time.

        Args:
            model: A model's name, such as `anthropic:claude-sonnet-5-5`, or a pydantic-ai model. By default, the
                configured one. With none, the router answers.
            tools: The tools to offer. By default, the pack's choice.
            principal: Who is asking, in place of the principal that the graph was opened with.
            on_step: Called with each `Step` as its call ends.

        Example:
            >>> chat = graph.conversation(on_step=lambda step: print(step.tool))
            >>> answer = chat.ask("What breaks if stock-db goes down?")
            blast_radius
        """
        from hopline.graph.conversation import Conversation

        return Conversation(self._runtime, model, tools, principal, on_step)

    def summary(
        self, tool: str, /, *, model: Model | str | None = None, principal: Who = None, **arguments: Any
    ) -> Result:
        """Run a tool, and have a model add a few checked sentences as its `summary`.

        Args:
            tool: `describe` or `clusters`.
            model: A model's name, or a pydantic-ai model. By default, the configured one.
            principal: Who is asking, in place of the principal that the graph was opened with.
            arguments: The tool's own arguments.

        Example:
            >>> from pydantic_ai.models.test import TestModel
            >>> scripted = TestModel(custom_output_text="stock depends on stock-db.")
            >>> graph.summary("describe", entity="stock", model=scripted).values["summary"]
            'stock depends on stock-db.'
        """
        from hopline.graph.conversation import summary

        return summary(self._runtime, tool, arguments, model, principal)

    def review(self, *, principal: Who = None) -> Review:
        """Open the queue of proposals.

        Args:
            principal: Who is reviewing: one with `review: true`. By default, whoever the graph was opened as.

        Example:
            >>> graph.review().proposals()
            []
        """
        from hopline.graph.review import Review

        return Review(self._runtime.toolbox(principal))

    def add_verifier(self, what: str, verifier: Verifier, *, timeout: float = VERIFIER_SECONDS) -> None:
        """Check a value against its own system whenever a result shows it.

        Args:
            what: `Label.property`, or a relation.
            verifier: A plain or async function of a `Cited`. It returns the live value, or None if it doesn't
                know.
            timeout: How many seconds to wait before calling the value unverified.

        Example:
            >>> graph.add_verifier("Service.tier", lambda cited: 3)
            >>> graph.call("blast_radius", entity="stock-db").rows[0]["live"]
            {'tier': 'changed'}
        """
        self._runtime.host.add_verifier(what, verifier, timeout)

    def add_action(
        self,
        name: str,
        handler: ActionFunction,
        *,
        prerequisites: Mapping[str, ActionFunction] | None = None,
        timeout: float = 5.0,
    ) -> None:
        """Let the `run_action` tool call a function, once the authorizer and every prerequisite have returned True.

        Args:
            name: The action's name.
            handler: A function of an `ActionRequest`. What it returns is the result's `values["output"]`.
            prerequisites: More functions of the request, each under a name that says what it checks.
            timeout: How many seconds each prerequisite has. The handler has no limit.

        Example:
            >>> graph.add_action("restart", lambda request: f"Restarted {request.target}.")
            >>> graph.set_authorizer(lambda request: request.principal is None)
            >>> graph.call("run_action", action="restart", target="stock").values["output"]
            'Restarted Service:stock.'
        """
        self._runtime.host.add_action(name, handler, prerequisites or {}, timeout)

    def set_authorizer(self, authorizer: ActionFunction | None, *, timeout: float = 5.0) -> None:
        """Say who may run which action.

        Args:
            authorizer: A function of an `ActionRequest` that returns True to allow it. With None, no action runs.
            timeout: How many seconds it has.

        Example:
            >>> graph.add_action("restart", lambda request: "Restarted.")
            >>> graph.set_authorizer(lambda request: request.target != "Service:orders-db")
            >>> [graph.call("run_action", action="restart", target=name).outcome for name in ("stock", "orders-db")]
            ['answered', 'refused']
        """
        self._runtime.host.set_authorizer(authorizer, timeout)

    def close(self) -> None:
        """Release the graph's files, connections and worker processes. A later call opens them again.

        Example:
            >>> demo = hopline.connect("demo:ops")
            >>> try:
            ...     print(demo.call("impact", entity="kafka").total)
            ... finally:
            ...     demo.close()
            12
        """
        self._runtime.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _loader(self, doing: str, progress: Progress | None, options: Mapping[str, Any]) -> Loader:
        from hopline.graph.loads.load import Loader, checked_options
        from hopline.graph.loads.provenance import configured_by

        base = self._runtime.location.base
        return Loader(
            self._runtime.owned_tenant(doing),
            base,
            configured_by(self._runtime.config, base),
            checked_options(options),
            progress or (lambda stage: None),
        )
