"""`hopline.yaml`. A key that isn't known is an error, and paths are relative to the file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)

from hopline.agent.settings import AgentSettings
from hopline.audit.log import AuditSettings
from hopline.audit.telemetry import TelemetrySettings
from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.forbidden_edges import ForbiddenEdge
from hopline.core.history import Retention
from hopline.core.limits import Limits
from hopline.core.policy import ANY_TENANT, DEFAULT_TENANT, Caller, Principal, Role
from hopline.core.server_settings import OidcSettings, ServerSettings, TokenHolder
from hopline.engines.engine_settings import EngineSettings
from hopline.hooks.verifier_settings import Endpoint
from hopline.knowledge.memory_settings import MemorySettings
from hopline.sources.options import ReadOptions

DEFAULT_FILE = Path("hopline.yaml")
LADYBUG_SCHEME = "ladybug://"
_NOT_A_PATH = re.compile(r"\s*[\w+]{2,}(?::|//.*@)")


class Config(BaseModel):
    """Hopline reads `hopline.yaml` from the current folder, or the file that `--config` names.

    Every key is optional, and an unknown one is an error. Paths are relative to the file. In Python,
    `hopline.connect(config=...)` also takes a mapping with the same keys.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    graph: tuple[str, ...] = ()
    """What to open, as `--graph` takes it: one, or a list of files to read together. By default, `.hopline`."""
    pack: str | None = None
    """A bundled pack's name, or a pack file. By default, the one that the loaded formats bring."""
    tenant: str | None = None
    """Which of the separate graphs in a store or on a server to use. By default, `default`."""
    model: str | None = None
    """The model that answers questions, such as `anthropic:claude-sonnet-5-5`. With none, the router does."""
    writable: bool = False
    """Allow writes to a graph that Hopline didn't make."""
    state: str | None = None
    """Where a read-only graph keeps its memory, proposals and tasks. By default, in the user's state folder."""
    cypher: bool = False
    """Offer the `cypher` tool to a model."""
    cypher_allow: tuple[str, ...] = ()
    """More procedures and namespaced functions that a query may call, by name or as in `apoc.coll.*`."""
    engine: EngineSettings = Field(default_factory=EngineSettings)
    """How to use a graph server, or a graph that another program made."""
    agent: AgentSettings = Field(default_factory=AgentSettings)
    """The budgets for one question to a model, and where the model is."""
    embeddings: str | None = None
    """The name or folder of a model that embeds text, for near-duplicates and for `explore`."""
    history: Retention = Field(default_factory=Retention)
    """How long past versions are kept. A version goes once it is past any of these bounds."""
    memory: MemorySettings = Field(default_factory=MemorySettings)
    """Whether answers are remembered, and for how long."""
    verifiers: dict[str, Endpoint] = {}
    """For each `Label.property` or relation, the HTTP address that knows its live value."""
    tokens: dict[str, TokenHolder] = {}
    """The bearer tokens that `hopline serve` accepts, by their holder's name. `hopline token` makes one."""
    oidc: OidcSettings | None = None
    """An OpenID Connect provider whose tokens `hopline serve` accepts."""
    server: ServerSettings = Field(default_factory=ServerSettings)
    """What `hopline serve` accepts from its callers."""
    limits: Limits = Limits()
    """The bounds on one call. A result says when it hit one."""
    roles: dict[str, Role] = {}
    """Rights that several principals share, by the role's name."""
    principals: dict[str, Principal] = {}
    """The callers, by name, and what each may see and do."""
    sources: ReadOptions = Field(default_factory=ReadOptions)
    """How files are read."""
    forbid: tuple[ForbiddenEdge, ...] = ()
    """Dependencies that fail `hopline risk` when a change brings one."""
    audit: AuditSettings = Field(default_factory=AuditSettings)
    """Where the audit log is, and how much of it is kept."""
    telemetry: TelemetrySettings | None = None
    """With this section, each question and call is also an OpenTelemetry span."""

    _is_given: bool = PrivateAttr(True)
    _found_at: Path | None = PrivateAttr(None)

    @property
    def found_at(self) -> Path | None:
        """The file that it came from, if that was found in the working folder and not named."""
        return self._found_at

    @property
    def source_settings(self) -> dict[str, Any] | None:
        """What `sources:` sets. None where there is no configuration at all."""
        return self.sources.model_dump(mode="json", exclude_unset=True) if self._is_given else None

    @field_validator("graph", mode="before")
    @classmethod
    def _one_or_several(cls, graph: Any) -> Any:
        return [graph] if isinstance(graph, str) else graph

    @model_validator(mode="after")
    def _principals_are_sound(self) -> Self:
        try:
            for name in self.principals:
                self.caller(name, None if self._principal(name).tenant != ANY_TENANT else DEFAULT_TENANT)
            for rule in self.oidc.roles if self.oidc else ():
                Principal(name="oidc", role=rule.role).with_role(self.roles)
        except HoplineError as error:
            raise ValueError(str(error)) from None
        return self

    def caller(self, who: str | Principal | None, tenant: str | None) -> Caller:
        """Who is asking, and on which tenant. With no tenant named, a principal is on their own."""
        if who is None:
            return Caller(DEFAULT_TENANT if tenant is None else tenant)
        principal = self._principal(who)
        if tenant is None:
            tenant = DEFAULT_TENANT if principal.tenant == ANY_TENANT else principal.tenant
        if principal.tenant not in (tenant, ANY_TENANT):
            raise HoplineError(f"Principal '{principal.name}' may not use tenant '{tenant}'.")
        return Caller(tenant, principal, principal.access())

    def _principal(self, who: str | Principal) -> Principal:
        if isinstance(who, Principal):
            return who.model_copy(update={"name": _name_of(who)}).with_role(self.roles)
        if not isinstance(who, str):
            raise HoplineError("A principal is a name from the configuration, or a hopline.Principal.")
        if who not in self.principals:
            no_file = f"Principals come from a configuration, and this folder has no {DEFAULT_FILE}."
            advice = did_you_mean(who, self.principals) if self._is_given else no_file
            raise HoplineError(f"There is no principal '{who}'. {advice}")
        return self.principals[who].model_copy(update={"name": who}).with_role(self.roles)

    def anchored(self, folder: Path) -> Self:
        """With its relative paths taken from this folder."""
        ca_file = self.engine.ca_file
        is_file = self.pack is not None and self.pack.endswith((".yaml", ".yml"))
        return self.model_copy(
            update={
                "graph": tuple(_anchored(graph, folder) for graph in self.graph),
                "state": self.state and _anchored(self.state, folder),
                "pack": str(folder / str(self.pack)) if is_file else self.pack,
                "engine": self.engine.model_copy(update={"ca_file": ca_file and str(folder / ca_file)}),
                "audit": self.audit.model_copy(update={"path": self.audit.path and folder / self.audit.path}),
            }
        )


def load_config(given: str | PathLike[str] | Mapping[str, Any] | Config | None) -> Config:
    if isinstance(given, Config):
        return given
    if isinstance(given, Mapping):
        try:
            return Config.model_validate(given)
        except ValidationError as error:
            problems = (
                f"{'.'.join(map(str, each['loc']))}: {each['msg']}".lstrip(": ") for each in error.errors()
            )
            raise HoplineError(f"The configuration is wrong. {'; '.join(problems)}") from None
    if given is None and not DEFAULT_FILE.is_file():
        config = Config()
        config._is_given = False
        return config
    from hopline.files.yaml import load_model

    path = DEFAULT_FILE if given is None else Path(given)
    config = load_model(path, Config).anchored(path.resolve().parent)
    config._found_at = path.absolute() if given is None else None
    return config


def _name_of(principal: Principal) -> str:
    if not principal.name:
        raise HoplineError("A Principal needs a name: the audit log and its memory go by it.")
    return principal.name


def _anchored(graph: str, folder: Path) -> str:
    if graph.startswith(LADYBUG_SCHEME):
        return LADYBUG_SCHEME + str(folder / graph.removeprefix(LADYBUG_SCHEME))
    return graph if _NOT_A_PATH.match(graph) else str(folder / Path(graph).expanduser())
