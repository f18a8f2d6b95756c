"""Who owns each unit: by CODEOWNERS, in GitHub's and GitLab's forms, and by team labels."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from hopline.core.batches import Node
from hopline.sources.discovery.conventions import Conventions, fits
from hopline.sources.discovery.findings import Place, Setting
from hopline.sources.discovery.tree import Tree
from hopline.sources.vocabulary import ALIASES, DEFINED_BY, PERSON, TEAM

CODEOWNERS_FILES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
"""In the order in which they are looked for. Only the first that exists counts."""

_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?:\s+(.*)|$)")
_GLOB_PART = re.compile(r"\\.|\*\*/|\*\*|.")
_AS_PATTERN = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_MOST_FILES_TRIED = 40


@dataclass(frozen=True)
class _Rule:
    pattern: re.Pattern[str]
    owners: tuple[str, ...]
    place: Place
    excludes: bool


class CodeOwners:
    """The last rule that matches a file decides. In GitLab's form each section decides for itself.

    A folder with no CODEOWNERS of its own takes that at the `top` of its repository, where that is given.
    """

    def __init__(self, tree: Tree, root: str, top: Path | None) -> None:
        self._tree, self._root = tree, root
        self._sections: dict[str, list[_Rule]] = {}
        path = _first_in(tree, root)
        if top and top.as_posix() != root and not path:
            self._root, tree = top.as_posix(), _files_at(top)
            path = _first_in(tree, self._root)
        section, defaults = "", ""
        for number, whole in enumerate(tree.text(path).split("\n"), 1):
            line = re.sub(r"(^|\s)#.*", "", whole).strip()
            if heading := _SECTION.fullmatch(line):
                section, defaults = heading[1].lower(), heading[2] or ""
            elif line:
                glob, *rest = re.split(r"(?<!\\)\s+", line)
                owners = tuple(
                    one for one in rest or defaults.split() if "@" in one and not one.startswith("@@")
                )
                rule = _Rule(
                    _pattern(glob.removeprefix("!")), owners, Place(path, number), glob.startswith("!")
                )
                self._sections.setdefault(section, []).append(rule)
        handles = {one.lower() for rules in self._sections.values() for rule in rules for one in rule.owners}
        self._short_names = Counter(handle.rpartition("/")[2] for handle in handles if "/" in handle)

    def of(self, paths: Iterable[str]) -> Iterator[tuple[Node, Place]]:
        """The owners of most of the files at these paths."""
        if not self._sections:
            return
        files = [
            file for path in paths for file in self._tree.under(path) or [path] if file.startswith(self._root)
        ]
        tried = [file[len(self._root) + 1 :] for file in files[:: len(files) // _MOST_FILES_TRIED + 1]]
        for rules in self._sections.values():
            deciding = Counter(filter(None, (_deciding_rule(rules, file) for file in tried)))
            for rule, count in deciding.most_common(1):
                if 2 * count >= len(tried) - deciding.total():
                    yield from ((self._node(handle), rule.place) for handle in rule.owners)

    def _node(self, handle: str) -> Node:
        """Two teams of one name keep their groups in front."""
        owner = _owner(handle)
        is_shared = owner.label == TEAM and self._short_names[owner.key.lower()] > 1
        return replace(owner, key=handle[1:], name=handle[1:]) if is_shared else owner


def _first_in(tree: Tree, folder: str) -> str:
    return next((path for name in CODEOWNERS_FILES if (path := f"{folder}/{name}") in tree), "")


def _files_at(top: Path) -> Tree:
    files = (top / name for name in CODEOWNERS_FILES)
    inside = (file for file in files if file.is_file() and file.resolve().is_relative_to(top))
    return Tree([top.as_posix()], map(Path.as_posix, inside), {})


def _deciding_rule(rules: list[_Rule], file: str) -> _Rule | None:
    if any(rule.excludes and rule.pattern.match(file) for rule in rules):
        return None
    return next((rule for rule in reversed(rules) if rule.pattern.match(file)), None)


def _pattern(glob: str) -> re.Pattern[str]:
    """As in a .gitignore, except that `docs/*` doesn't reach into subfolders."""
    is_anchored = "/" in glob.rstrip("/")
    parts = _GLOB_PART.findall(re.sub(r"\*{3,}", "**", glob.strip("/")))
    body = "".join(_AS_PATTERN.get(part) or re.escape(part[-1]) for part in parts)
    ending = "/" if glob.endswith("/") else "$" if glob.endswith("/*") else "(?:/|$)"
    return re.compile(("" if is_anchored else "(?:.*/)?") + body + ending if body else "")


def _owner(handle: str) -> Node:
    if not handle.startswith("@"):
        return Node(PERSON, handle, handle, {"email": handle})
    name = handle[1:].rpartition("/")[2] or handle
    return Node(TEAM if "/" in handle else PERSON, name, name, {ALIASES: [handle], DEFINED_BY: "CODEOWNERS"})


def teams_in_labels(labels: list[Setting], conventions: Conventions) -> Iterator[tuple[Node, Setting]]:
    """The team that the first such label names. A workload's labels come before its namespace's."""
    for label in labels:
        if fits(label.key, conventions.table.team_labels) and re.fullmatch(
            r"@?\w[\w ./@-]{0,80}", label.value
        ):
            owner = _owner(label.value) if "@" in label.value else Node(TEAM, label.value, label.value)
            yield replace(owner, properties={**owner.properties, DEFINED_BY: "label"}), label
            return
