"""Who is asking, and what they may see."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.filters import Filter, parse_filter
from hopline.core.limits import Limits
from hopline.core.names import fold
from hopline.core.schema import Schema

DEFAULT_TENANT = "default"
ANY_TENANT = "*"
_FROM_NOW = re.compile(r"now(\s*[+-].+)?", re.IGNORECASE)


@dataclass(frozen=True)
class AccessRule:
    """A rule with its attributes filled in. `kind` is a label or a type; None matches any."""

    kind: str | None
    where: Filter = ()


@dataclass(frozen=True)
class Access:
    """What one caller sees. Equal values see the same graph, so it keys every cache.

    A node or edge is visible if any of its rules matches, and an edge only if both ends are too.
    Rules test the stored values, hidden properties included.
    """

    nodes: frozenset[AccessRule] = frozenset({AccessRule(None)})
    edges: frozenset[AccessRule] = frozenset({AccessRule(None)})
    hidden: frozenset[str] = frozenset()

    @property
    def unrestricted(self) -> bool:
        return self == EVERYTHING

    def showing_only(self, labels: Collection[str]) -> Access:
        """The same rules, for nodes of these labels alone."""
        nodes = {
            AccessRule(label, rule.where)
            for rule in self.nodes
            for label in labels
            if rule.kind in (None, label)
        }
        return Access(frozenset(nodes), self.edges, self.hidden)

    def near_misses(self, visible: Schema) -> dict[str, str]:
        """Each hidden name that looks meant for a property that is still shown, as `Email` or `Person.email`."""
        shown = {fold(name): name for name in sorted(visible.properties)}
        misses = {}
        for given in sorted(self.hidden):
            holder, _, rest = given.partition(".")
            is_qualified = holder in visible.labels or holder in visible.types
            if meant := shown.get(fold(given)) or (is_qualified and shown.get(fold(rest))):
                misses[given] = meant
        return misses


EVERYTHING = Access()


class _PolicyPart(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class _VisibilityRule(_PolicyPart):
    where: dict[str, Any] = {}
    """A filter on its properties. A value may be `{attribute: NAME}`, which the principal fills in."""

    @field_validator("where")
    @classmethod
    def _is_a_filter(cls, where: dict[str, Any]) -> dict[str, Any]:
        for each in parse_filter(_filled(where, None)):
            # Plans read this as a time. Here it would be text, which every date written as text is below.
            if each.op in ("lt", "le", "gt", "ge") and _FROM_NOW.fullmatch(str(each.value)):
                raise ValueError(
                    f"a rule can't compare {each.property} with '{each.value}'. Give a time, or an attribute"
                )
        return where

    @model_validator(mode="before")
    @classmethod
    def _has_no_blank(cls, given: Any) -> Any:
        # `label:` with its value forgotten would otherwise match every node.
        if isinstance(given, Mapping) and (blank := [key for key, value in given.items() if value is None]):
            raise ValueError(f"'{blank[0]}' has no value")
        return given


class NodeRule(_VisibilityRule):
    label: str | None = None
    """The label that it must have. By default, any."""


class EdgeRule(_VisibilityRule):
    type: str | None = None
    """The type that it must have. By default, any."""


class Role(_PolicyPart):
    """Rights that several principals can share."""

    tenant: str = DEFAULT_TENANT
    """The one tenant that they may use, or `"*"` for any."""
    tools: tuple[str, ...] | None = None
    """The tools that they may call. By default, every tool that only reads, except `cypher`."""
    nodes: tuple[NodeRule, ...] = ()
    """A node is visible if any of these rules matches it. `[{}]` shows all, and no rule shows none."""
    edges: tuple[EdgeRule, ...] = ()
    """The same for edges. Both ends must be visible too."""
    hide_properties: tuple[str, ...] = ()
    """These read as missing on every node and edge, but rules still test their real values. `file`, `line` and
    `via` also go from citations.
    """
    limits: Limits = Limits()
    """Bounds on their calls. These can only tighten the configuration's own."""
    review: bool = False
    """Whether they may accept and reject proposals."""
    history: bool = False
    """Allows `as_of` and `graph_changes`. The rules above then apply to each past version's own values."""

    @field_validator("hide_properties")
    @classmethod
    def _leaves_names(cls, hidden: tuple[str, ...]) -> tuple[str, ...]:
        if "name" in hidden:
            raise ValueError("a node's name can't be hidden, since every row shows it; hide the node instead")
        return hidden


class Principal(Role):
    """A caller, and what they may see and do. It takes the rights of its `role`, except for those that it sets.

    Example:
        >>> guest = hopline.Principal(name="guest", nodes=[{"label": "Service"}], edges=[{}])
        >>> graph.call("describe", entity="mei", principal=guest).outcome
        'unknown_entity'
    """

    name: str = ""
    """Their name in the audit log and in memory. In the configuration, the entry's key gives it."""
    role: str | None = None
    """A member of `roles`. A key that the principal sets replaces the role's, `hide_properties` too."""
    attributes: dict[str, Any] = {}
    """The values for `{attribute: NAME}` in rules. One that is missing, or is empty text, is an error."""

    def with_role(self, roles: Mapping[str, Role]) -> Self:
        if self.role is None:
            return self
        if self.role not in roles:
            raise HoplineError(
                f"There is no role '{self.role}' for principal '{self.name}'. {did_you_mean(self.role, roles)}"
            )
        inherited = {key: value for key, value in roles[self.role] if key not in self.model_fields_set}
        return self.model_copy(update=inherited)

    def access(self) -> Access:
        try:
            nodes = {
                AccessRule(rule.label, parse_filter(_filled(rule.where, self.attributes)))
                for rule in self.nodes
            }
            edges = {
                AccessRule(rule.type, parse_filter(_filled(rule.where, self.attributes)))
                for rule in self.edges
            }
        except ValueError as error:
            raise HoplineError(f"The rules of principal '{self.name}' can't be applied: {error}.") from None
        everything = EVERYTHING.nodes
        return Access(
            everything if everything <= nodes else frozenset(nodes),
            everything if everything <= edges else frozenset(edges),
            frozenset(self.hide_properties),
        )


def _filled(where: Mapping[str, Any], attributes: Mapping[str, Any] | None) -> dict[str, Any]:
    """The filter with each `{attribute: NAME}` replaced. With no attributes, by a stand-in that fits."""

    def fill(value: Any, op: str | None = None) -> Any:
        if isinstance(value, list | tuple):
            # Left unfilled, an item would equal nothing, and so `not_in` would let everything through.
            items = (fill(item, op or "in") for item in value)
            return [one for item in items for one in (item if isinstance(item, list | tuple) else [item])]
        if not isinstance(value, Mapping):
            return value
        if set(value) != {"attribute"}:
            return value if op else {key: fill(item, key) for key, item in value.items()}
        if attributes is None:
            return [] if op in ("in", "not_in") else True
        found = attributes.get(str(value["attribute"]))
        # A mapping would be read as a test of its own, and all text starts with "". Either could widen the rule.
        values = found if isinstance(found, list | tuple) else [found]
        if any(item is None or item == "" or isinstance(item, Mapping) for item in values):
            raise ValueError(f"it needs a value for the attribute '{value['attribute']}'")
        return found

    return {name: fill(test) for name, test in where.items()}


@dataclass(frozen=True)
class Caller:
    """Who makes a call, and as part of what. It never comes from a tool's arguments."""

    tenant: str = DEFAULT_TENANT
    principal: Principal | None = None
    """None is the store's owner."""
    access: Access = EVERYTHING
    run: str | None = None
    question: str | None = None
    holder: str | None = None
    """Whose token it came with. Several people may hold tokens for one principal."""
    is_in_the_past: bool = False
    """It is looking at the graph as it was, where nothing may be written."""

    @property
    def name(self) -> str | None:
        return None if self.principal is None else self.principal.name

    @property
    def sees_history(self) -> bool:
        return self.principal is None or self.principal.history
