"""Finds the service, team or person that each typed name means. The order of the sources makes no difference."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from hopline.core.batches import DEFAULT_LABEL, FROM, TO, UNDECLARED, EdgeBatch, End, Node, Source
from hopline.sources.already_loaded import nodes_in
from hopline.sources.renames import implied_labels
from hopline.sources.vocabulary import DEPENDS_ON, OWNS, PERSON, SERVICE, TEAM


class _Standing(IntEnum):
    """Whose spelling is kept, best first. Only what is declared is never renamed."""

    DECLARED = 0
    LISTED = 1
    LINKED = 2
    MENTIONED = 3


_TYPED_FORMATS = {
    "services": _Standing.LISTED,
    **dict.fromkeys(("git", "rota", "icalendar", "incidents"), _Standing.MENTIONED),
}
"""These name people, teams and services as a person would type them."""
_WITH_OWNER_COLUMNS = ("nodes", "services")
_MATCHED_LABELS = (SERVICE, TEAM, PERSON)


class _Name(NamedTuple):
    end: End
    standing: _Standing
    spellings: list[End]
    is_exact: bool = False
    """A program wrote it, so `cart_api` is no way to write `cart-api`."""

    @property
    def all_spellings(self) -> list[End]:
        return self.spellings if self.is_exact else [*self.spellings, *map(_loosely, self.spellings)]


class NameMatches:
    """Matches by another letter case or spacing, a full name or an email. `general` sources may be about anything."""

    def __init__(self, estate: Sequence[Source], general: Sequence[Source]) -> None:
        self._names: list[_Name] = []
        self._called: dict[str, set[End]] = defaultdict(set)
        """By key or name, the nodes that have exactly that one."""
        self._known: dict[End, set[End]] = defaultdict(set)
        """By spelling, what it may mean."""
        self._contested: set[End] = set()
        """Loose spellings that mean nothing, since one list has two rows for each, such as `a-b` and `a_b`."""
        self._bystanders: set[End] = set()
        """Rows with no label that nothing shows to be services, such as teams or customers. They match nothing."""
        for source in estate:
            self._add_nodes(source, nodes_in(source), is_general=False)
        linked = {end.key for source in general for _, end, _ in _ends_in(source) if end.label == SERVICE}
        for source in general:
            self._add_general(source, linked)
        self._bystanders -= {name.end for name in self._names}
        self._of_nodes = {spelling for name in self._names for spelling in name.all_spellings}
        tables = [*general, *(source for source in estate if source.format == "services")]
        loose, owners = self._add_ends(tables)
        matches = self._matches()
        matches |= self._people_among(owners, matches)

        self.renames = {old: new for old, new in matches.items() if old != new}
        self._called = self._called_once_renamed()
        self.to_label = {end for end in loose if self._would_go_astray(end, matches.get(end, end))}
        """The ends with no label that the store wouldn't find by itself, each with the label that its edge implies."""

    @cached_property
    def for_bare_ends(self) -> dict[End, End]:
        """The node that the store would find for each end that matched nothing when it was stored."""
        only = {text: node for text, (node, *others) in self._called.items() if not others}
        return {End(DEFAULT_LABEL, text): node for text, node in only.items() if node.label != DEFAULT_LABEL}

    def _add_general(self, source: Source, linked: set[str]) -> None:
        nodes = list(nodes_in(source))
        rows = [node for node in nodes if node.label == DEFAULT_LABEL]
        if not _are_services(rows, source, linked):
            nodes = [node for node in nodes if node.label != DEFAULT_LABEL]
            for row in rows:
                self._bystanders.add(row.end)
                for text in filter(None, (row.key, row.name)):
                    self._called[text].add(row.end)
        self._add_nodes(source, nodes, is_general=True)

    def _add_nodes(self, source: Source, nodes: Iterable[Node], *, is_general: bool) -> None:
        keys_by_loose_spelling: dict[End, set[str]] = defaultdict(set)
        for node in nodes:
            standing = _TYPED_FORMATS.get(source.format, _Standing.DECLARED)
            if is_reference := bool(node.properties.get(UNDECLARED)):
                standing = _Standing.LINKED
            # A table may number its rows, and others then refer to them by name.
            name = node.name if is_general else None
            self._names.append(_Name(node.end, standing, _spellings(node, name), is_reference))
            for text in filter(None, (node.key, name)):
                self._called[text].add(node.end)
            if standing == _Standing.LISTED:
                keys_by_loose_spelling[_loosely(node.end)].add(node.key.casefold())
        self._contested.update(one for one, keys in keys_by_loose_spelling.items() if len(keys) > 1)

    def _add_ends(self, tables: Sequence[Source]) -> tuple[set[End], set[End]]:
        """Returns the ends that have no label, and those that come from a column of owners."""
        labelled, loose, owners = set[End](), set[End](), set[End]()
        for source in tables:
            for relation, end, is_labelled in _ends_in(source):
                (labelled if is_labelled else loose).add(end)
                if (relation, end.label) == (OWNS, TEAM) and source.format in _WITH_OWNER_COLUMNS:
                    owners.add(end)
        # In a list of bare ids, `a` and `A` may well be two things.
        spellings = self._of_nodes | set(map(_loosely, labelled))
        loose = {end for end in loose if _loosely(end) in spellings and not self._is_of_another_kind(end)}
        self._names += (_Name(end, _Standing.LINKED, [_spelling(end)]) for end in labelled | loose)
        return loose, owners

    def _is_of_another_kind(self, end: End) -> bool:
        labels = {node.label for node in self._called.get(end.key, ())}
        return bool(labels - {TEAM}) and _kind(end.label) not in map(_kind, labels)

    def _matches(self) -> dict[End, End]:
        declared = {name.end for name in self._names if name.standing == _Standing.DECLARED}
        matches: dict[End, End] = {}
        for name in sorted(self._names, key=_precedence):
            end, spellings = name.end, [one for one in name.all_spellings if one not in self._contested]
            if name.standing == _Standing.DECLARED:
                for spelling in spellings:
                    self._known[spelling].add(end)
                continue
            found = next((self._known[one] for one in spellings if self._known[one]), {end})
            if end not in declared and (match := _only(found, end)):
                match = matches.setdefault(end, match)
                for spelling in spellings:
                    self._known[spelling] = self._known[spelling] or {match}
        return matches

    def _people_among(self, owners: set[End], matches: dict[End, End]) -> dict[End, End]:
        """An owner is taken for a team, unless only a person has that name."""
        people = (
            (owner, self._known[_spelling(End(PERSON, owner.key))])
            for owner in owners
            if owner in matches and _loosely(owner) not in self._of_nodes
        )
        return {owner: next(iter(found)) for owner, found in people if len(found) == 1}

    def _called_once_renamed(self) -> dict[str, set[End]]:
        called = defaultdict(set)
        for text, nodes in self._called.items():
            for node in nodes:
                new = self.renames.get(node, node)
                called[new.key if text == node.key else text].add(new)
        return called

    def _would_go_astray(self, end: End, match: End) -> bool:
        """The store goes by the exact key or name, and can't tell a service from a team that is called the same."""
        if match in (called := self._called.get(end.key, ())):
            return any(
                node.label not in (match.label, DEFAULT_LABEL) or node in self._bystanders for node in called
            )
        return match.key != end.key


def is_declaring(source: Source) -> bool:
    """Whether its spellings are kept as they are."""
    return source.format not in _TYPED_FORMATS


def _are_services(rows: Sequence[Node], source: Source, linked: set[str]) -> bool:
    """Whether rows with no label have dependencies or owners: in their own source, or most of them in others."""
    if any(isinstance(batch, EdgeBatch) and batch.type in (DEPENDS_ON, OWNS) for batch in source.batches):
        return True
    return 2 * sum(row.key in linked or row.name in linked for row in rows) > len(rows)


def _ends_in(source: Source) -> Iterator[tuple[str, End, bool]]:
    """Each service, team or person at an end of an edge: the edge's type, the end, and whether it has a label."""
    for batch in source.batches:
        if isinstance(batch, EdgeBatch):
            given = (batch.source_label, batch.target_label)
            for column, own, implied in zip((FROM, TO), given, implied_labels(source, batch), strict=True):
                if (label := implied or own) in _MATCHED_LABELS:
                    keys = batch.table[column].unique().to_pylist()
                    yield from ((batch.type, End(label, key), not implied) for key in keys)


def _kind(label: str | None) -> str | None:
    """What was given no label may be the service that another source names."""
    return SERVICE if label == DEFAULT_LABEL else label


def _spelling(end: End) -> End:
    return End(_kind(end.label), end.key.casefold())


def _loosely(end: End) -> End:
    """`Payment API` is `payment-api`, and `Orders team` is `orders`. A leading space marks it as inexact."""
    words = [end.key.casefold()] if "@" in end.key else re.split(r"[\s_-]+", end.key.casefold())
    if end.label == TEAM:
        words = [word for word in words if word != "team"] or words
    return End(_kind(end.label), " " + " ".join(words))


def _spellings(node: Node, name: str | None) -> list[End]:
    email, title = map(node.properties.get, ("email", "title"))
    texts = [email, node.key, title, name] if node.label in (PERSON, TEAM) else [node.key, name]
    return [_spelling(End(node.label, str(text))) for text in texts if text]


def _precedence(name: _Name) -> tuple[bool, int, int, bool, int, str]:
    """Whoever has both a name and an email goes early, to tie together those that have only one.

    Of equals the shortest is kept: a person's name with capitals, and any other in lower case.
    """
    label, key = name.end
    is_typed = name.standing != _Standing.DECLARED
    case = key if label == PERSON else key.swapcase()
    return (
        is_typed,
        -len(set(name.spellings)),
        name.standing,
        label == DEFAULT_LABEL,
        len(key) * (label != PERSON),
        case,
    )


def _only(found: Collection[End], typed: End) -> End | None:
    """The one that is meant. Of several, the same spelling comes first, and then one that has a label."""
    same = [end for end in found if end.key == typed.key] or list(found)
    closest = [end for end in same if end.label != DEFAULT_LABEL] or same
    return closest[0] if len(closest) == 1 else None
