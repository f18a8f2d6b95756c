"""Finds packages by the names that people give them, which are seldom a node's own name or key."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from hopline.core.arrays import NONE, Numbers, numbers
from hopline.core.columns import values_of
from hopline.core.errors import Refusal
from hopline.core.names import NodeRef
from hopline.engines.reader import Reader
from hopline.sources.packages.package_urls import PackageName, full_name, parsed, version_of
from hopline.sources.vocabulary import PACKAGE


@dataclass
class Fitting:
    certain: dict[int, bool] = field(default_factory=dict)
    """The packages in a range. One is uncertain where its version is unknown or can't be compared."""

    def add(self, more: Fitting) -> None:
        self.certain |= {
            node: is_sure or self.certain.get(node, False) for node, is_sure in more.certain.items()
        }


def packages_called(reader: Reader, name: PackageName) -> dict[int, NodeRef]:
    """Every version of those that have this whole name, or else of those whose name ends so."""
    nodes = reader.search(name.search_word, PACKAGE).nodes
    refs = dict(zip(nodes.tolist(), reader.identify(nodes), strict=True))
    whole = {node: ref for node, ref in refs.items() if name.is_whole_name_of(ref)}
    return whole or {node: ref for node, ref in refs.items() if name.is_end_of(ref)}


def named_after(reader: Reader, name: PackageName) -> list[str]:
    """Other packages whose names hold this one as a part, as `log4j-core` holds `log4j`."""
    if name.url:
        return []
    part = re.compile(rf"(?<![^\W_]){re.escape(name.name)}(?![^\W_])", re.IGNORECASE)
    refs = reader.identify(reader.search(name.search_word, PACKAGE).nodes)
    return sorted(
        {full_name(ref) for ref in refs if part.search(ref.name) and not name.is_whole_name_of(ref)}
    )


def versions_of(reader: Reader, refs: dict[int, NodeRef]) -> dict[int, str | None]:
    given = stated(reader, list(refs), "version")
    return {node: version_of(ref) or given.get(node) for node, ref in refs.items()}


def stated(reader: Reader, nodes: list[int], name: str) -> dict[int, str]:
    """A property as text, for those of the nodes that have it."""
    values = values_of(reader.node_column(numbers(nodes), name))
    return {node: str(value) for node, value in zip(nodes, values, strict=True) if value is not None}


def within(
    reader: Reader,
    packages: dict[int, NodeRef],
    versions: str | None,
    instead: dict[int, str] | None = None,
) -> Fitting:
    """Raises `Refusal` if `versions` is no range. `instead` has versions to compare in place of the packages' own."""
    if not versions:
        return Fitting(dict.fromkeys(packages, True))
    from hopline.sources.packages.version_ranges import Versions

    own = versions_of(reader, packages) | (instead or {})
    # Such as a commit, or a branch of Composer's.
    if exact := [node for node in packages if own[node] == versions and not versions[0].isdigit()]:
        return Fitting(dict.fromkeys(exact, True))
    wanted, found = Versions(versions), Fitting()
    for node, ref in packages.items():
        url = parsed(ref.key)
        if (verdict := wanted.holds(own[node], url and url.type)) is not False:
            found.certain[node] = bool(verdict)
    return found


def packages_meant(reader: Reader, text: str) -> Numbers:
    """For a text that is no node's name, such as `lodash@4.17.20` or a package URL in another spelling."""
    name = PackageName.of(text)
    if name == PackageName(text) and not {"/", ":"} & set(text):
        return NONE
    packages = {
        node: ref for node, ref in packages_called(reader, name).items() if name.is_whole_name_of(ref)
    }
    if same := [node for node, ref in packages.items() if name.url and parsed(ref.key) == name.url]:
        return numbers(same)
    try:
        return numbers(
            [node for node, is_sure in within(reader, packages, name.versions).certain.items() if is_sure]
        )
    except Refusal:
        return NONE


def told_apart(refs: dict[int, NodeRef]) -> dict[int, str]:
    """For those of the packages that share a name, the shortest names that differ."""
    namesakes: dict[str, dict[int, NodeRef]] = {}
    for node, ref in refs.items():
        if ref.label == PACKAGE:
            namesakes.setdefault(ref.name, {})[node] = ref
    names: dict[int, str] = {}
    for group in (group for group in namesakes.values() if len(group) > 1):
        spellings = (
            {node: with_version(ref.name, version_of(ref)) for node, ref in group.items()},
            {node: with_version(full_name(ref), version_of(ref)) for node, ref in group.items()},
            {node: ref.key for node, ref in group.items()},
        )
        names |= next(each for each in spellings if len(set(each.values())) == len(group))
    return names


def with_version(name: str, version: str | None) -> str:
    return f"{name}@{version}" if version else name
