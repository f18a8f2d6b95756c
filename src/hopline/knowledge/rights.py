"""What follows from a caller's rules alone. Nothing here reads the graph, so nothing here can reveal it."""

from __future__ import annotations

from collections.abc import Iterable

from hopline.core.filters import matches
from hopline.core.policy import Access, AccessRule, Caller
from hopline.core.values import Properties, encode
from hopline.knowledge.record_models import digest

OWNER = "the store's owner"


def who(principal: str | None) -> str:
    return OWNER if principal is None else principal


def may_review(caller: Caller) -> bool:
    return caller.principal is None or caller.principal.review


def would_show(rules: Iterable[AccessRule], kind: str, properties: Properties) -> bool:
    """Whether a node with this label, or an edge of this type, would be visible with these properties."""
    return any(rule.kind in (None, kind) and matches(rule.where, properties) for rule in rules)


def sees_every_node(access: Access) -> bool:
    return AccessRule(None) in access.nodes


def sees_every_edge(access: Access, relation: str) -> bool:
    """If so, an edge of this type that is missing between two visible nodes is gone, and not just hidden."""
    return not access.edges.isdisjoint({AccessRule(None), AccessRule(relation)})


def fingerprint(access: Access) -> str:
    """Equal for callers who see the same graph."""

    def listed(rules: Iterable[AccessRule]) -> list[str]:
        return sorted(
            encode([rule.kind, [(test.property, test.op, test.value) for test in rule.where]])
            for rule in rules
        )

    return digest([listed(access.nodes), listed(access.edges), sorted(access.hidden)])
