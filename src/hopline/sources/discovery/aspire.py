"""A .NET Aspire app host: each resource that it adds is a unit, and needs those that it is given."""

from __future__ import annotations

import posixpath
import re

from hopline.sources.discovery.comments import SLASHES, without_comments
from hopline.sources.discovery.findings import Definition, Findings, Link, Place, Platform
from hopline.sources.discovery.spellings import squashed
from hopline.sources.discovery.tree import Tree, matches_with_lines, resolved
from hopline.sources.vocabulary import VIA

_STATEMENT = re.compile(r"""(?:"(?:[^"\\\n]|\\.)*+"|[^;])+""")
_START = re.compile(r"[\s{}]*(?:(?:[\w<>?]+\s+)?(?P<variable>\w+)\s*=\s*)?(?P<subject>\w+)\s*\.")
_ADDS = re.compile(
    r"""\.Add(?P<kind>\w+)(?:<(?:Projects\.)?(?P<project>[\w.]+)>)?\(\s*(?:name:\s*)?"(?P<name>[\w.-]+)"
        (?:\s*,\s*(?:\w+:\s*)?@?"(?P<second>[^"]+)")?""",
    re.VERBOSE,
)
_CALL_OR_NAME = re.compile(
    r'(?<!\$)"[^"{}\n]*"(?=\s*[,)])|\.(?P<call>\w+)(?:<[\w.]+>)?\s*\(|(?<![.\w])(?P<name>\w+)'
)
_NO_RESOURCE = ("Parameter", "Environment", "Route", "Cluster", "Check")
_STATES_NO_NEED = frozenset({"WithParentRelationship", "WithChildRelationship", "WithRelationship"})


def read_app_hosts(tree: Tree, findings: Findings) -> None:
    projects = {
        squashed(posixpath.basename(path)[:-7]): posixpath.dirname(path) for path in tree.named("*.?sproj")
    }
    for path in tree.named("Program.cs", "AppHost.cs", "apphost.cs"):
        if "DistributedApplication.CreateBuilder" in (text := tree.text(path)):
            findings.used.update(tree.under(posixpath.dirname(path)))
            _AppHost(path, projects, tree, findings).read(without_comments(text, SLASHES))


class _AppHost:
    def __init__(self, path: str, projects: dict[str, str], tree: Tree, findings: Findings) -> None:
        self._path, self._projects, self._tree, self._findings = path, projects, tree, findings
        self._variables: dict[str, Definition] = {}
        self._pairs: set[tuple[Definition, Definition]] = set()

    def read(self, text: str) -> None:
        for statement, line in matches_with_lines(_STATEMENT, text):
            if start := _START.match(statement[0]):
                self._read_statement(statement[0], start, line)

    def _read_statement(self, statement: str, start: re.Match[str], first_line: int) -> None:
        subject = self._variables.get(start["subject"])
        added = {
            match.start(): match
            for match in _ADDS.finditer(statement)
            if not match["kind"].endswith(_NO_RESOURCE)
        }
        call = ""
        for match, line in matches_with_lines(_CALL_OR_NAME, statement):
            place = Place(self._path, first_line + line - 1)
            if addition := added.get(match.start()):
                subject, parent = self._define(addition, place), subject
                self._link(subject, parent, match["call"], place)
            call = match["call"] or call
            if match["name"] and match.start() >= start.end() and call not in _STATES_NO_NEED:
                self._link(subject, self._variables.get(match["name"]), call, place)
        if subject and start["variable"]:
            self._variables[start["variable"]] = subject

    def _define(self, match: re.Match[str], place: Place) -> Definition:
        definition = Definition(match["name"], Platform.ASPIRE, place, variant=self._path)
        path = resolved(posixpath.dirname(self._path), match["second"] or "")
        if match["project"]:
            definition.folder = self._projects.get(squashed(match["project"]))
        elif match["second"] and (path in self._tree or path in self._tree.folders):
            definition.folder = posixpath.dirname(path) if path in self._tree else path
        elif match["second"] and match["kind"] == "Container":
            definition.images.append(match["second"])
        else:
            definition.product = match["kind"].lower()
        self._findings.definitions.append(definition)
        return definition

    def _link(self, source: Definition | None, target: Definition | None, via: str, place: Place) -> None:
        if source is None or target is None or source is target:
            return
        # An address that is handed back to something that the target already needs is for callbacks.
        if via == "WithEnvironment" and (target, source) in self._pairs:
            return
        self._pairs.add((source, target))
        self._findings.links.append(Link(source.end, target.end, place, {VIA: via}))
