"""What stands behind an open `Graph`: its configuration, engines, tools and audit trail. None of it is public."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any

from hopline.audit.log import AuditLog
from hopline.audit.telemetry import Spans
from hopline.audit.trail import Trail
from hopline.core.cache import Cache
from hopline.core.errors import HoplineError
from hopline.core.policy import DEFAULT_TENANT, Caller, Principal
from hopline.engines.embedded.store_folder import is_store
from hopline.engines.tenant import Tenant, Tenants, checked_name
from hopline.graph.config import Config
from hopline.graph.location import DEFAULT_STORE, locate
from hopline.hooks.host import Host
from hopline.packs import load_pack
from hopline.packs.functions import bundled_names
from hopline.questions.explore.tool import EXPLORE
from hopline.tools.builtin.actions import run_action_tool
from hopline.tools.catalogue import Catalogue, catalogue
from hopline.tools.cypher import cypher_tool
from hopline.tools.live_check import LiveCheck, add_demo_verifiers
from hopline.tools.pack import Pack
from hopline.tools.toolbox import Toolbox, new_run
from hopline.traversal.version_lookup import When, past_tenant, point_in_history

if TYPE_CHECKING:
    from pydantic_ai.models import Model

Where = str | PathLike[str]
Who = str | Principal | None


class GraphRuntime:
    """Gives each caller its toolbox, and the owner the engines. Threads may share one."""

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
        self.host = Host(config.verifiers)
        if self._pack:
            self._equipped(self._pack)
        given = [graph] if isinstance(graph, str | PathLike) else graph or ()
        from_environment = [name] if (name := os.environ.get("HOPLINE_GRAPH")) else []
        names = [os.fspath(each) for each in given] or from_environment or config.graph or [DEFAULT_STORE]
        self.location = locate(names, config)
        if self.location.name.startswith("demo:"):
            add_demo_verifiers(self.host, self.location.open(DEFAULT_TENANT))
        self._tenants = Tenants(lambda name: self.location.tenant(name, config))
        self._spans = Spans(config.telemetry) if config.telemetry else None
        self._checks = (LiveCheck(self.host),)
        self._trail: Trail | None = None
        self._pasts: tuple[When, Cache] | None = None

    def model(self, given: Model | str | None = None) -> Model | str | None:
        """The model to ask: the one given, else the environment's, else the configuration's."""
        return given or os.environ.get("HOPLINE_MODEL") or self.config.model

    def as_of(self, when: When) -> GraphRuntime:
        past = copy(self)
        past._pasts = (point_in_history(when), Cache(64))
        past._tenant_of(self.caller())  # So that it fails now, and not at the first call.
        return past

    def close(self) -> None:
        self._tenants.close()
        if self._spans:
            self._spans.close()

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

    @contextmanager
    def recorded_write(self, event: str, **fields: Any) -> Iterator[dict[str, Any]]:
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
            configured = (EXPLORE, cypher_tool(self.config.cypher_allow), run_action_tool(self.host))
            return pack, catalogue([*configured, *(pack.tools if pack else ())])

        return self._equipment.get(pack_name, equip)
