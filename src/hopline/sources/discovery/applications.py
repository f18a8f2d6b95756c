"""What a project's own files say of it as a program: whether it runs, what it calls itself and where it listens."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict

from hopline.sources.discovery.addresses import UNKNOWN, expanded
from hopline.sources.discovery.build_files import Project
from hopline.sources.discovery.fields import fields_at, text_at, texts_at
from hopline.sources.discovery.findings import Findings
from hopline.sources.discovery.ownership import PathOwners, upwards
from hopline.sources.discovery.settings_files import read_settings
from hopline.sources.discovery.spellings import repository_of, squashed
from hopline.sources.discovery.tree import Tree, resolved

_OWN_SETTINGS = ("application*.y*ml", "application*.properties", "bootstrap*.y*ml", "bootstrap*.properties")
_NAME_KEYS = ("spring.application.name", "quarkus.application.name", "micronaut.application.name")
_PORT_KEYS = ("server.port", "quarkus.http.port", "micronaut.server.port")
_MAIN_CLASSES = ("*.java", "*.kt", "*.groovy", "*.scala")
_STARTS_JVM_PROGRAM = re.compile(
    r"@SpringBootApplication|@SpringCloudApplication|SpringApplication(Builder\(|\.run)"
)
_ENTRY_POINTS = (
    "index.[jt]s",
    "server.[jt]s",
    "app.[jt]s",
    "main.[jt]s",
    "main.go",
    "main.py",
    "app.py",
    "server.py",
)
_LISTENS = re.compile(r"(?:[Ll]isten\w*\(|\b(?:port|PORT)\b|\.Run\()[^\n\d]{0,40}?([0-9]{4,5})\b")
_FOR_BUILDS = re.compile(
    r"(\b|_)(base|build(er|Src)?|ci|k8s|kubernetes|common|shared|libs?|tests?|tools|protos?)$"
)
_MOST_CLASSES_TRIED = 6


def describe_applications(projects: dict[str, Project], tree: Tree) -> None:
    owners = PathOwners({folder: [project] for folder, project in projects.items()})
    for path in tree.named(*_OWN_SETTINGS):
        for project in owners.of(path):
            _read_own_settings(project, path, tree)
    classes: dict[Project, list[str]] = defaultdict(list)
    for path in tree.named(*_MAIN_CLASSES):
        for project in owners.of(path):
            classes[project].append(path)
    needed = {name for project in projects.values() for name in project.packages}
    for project, paths in classes.items():
        likeliest = sorted(paths, key=lambda path: ("App" not in posixpath.basename(path), path.count("/")))
        texts = map(tree.text, likeliest[:_MOST_CLASSES_TRIED])
        # A module that others are built from may have settings, and even a name, without being a program.
        project.is_library = True
        is_module = not needed.isdisjoint(project.names) and not project.dockerfile
        project.has_main |= any(map(_STARTS_JVM_PROGRAM.search, texts))
        project.runs = (project.runs and not is_module) or project.has_main
    for path in tree.named(*_ENTRY_POINTS):
        for project in owners.of(path):
            if path[len(project.folder) :].count("/") <= 2:
                ports = _LISTENS.findall(tree.text(path))[:1]
                project.ports.update(map(int, ports))
                project.runs |= bool(ports)
    for path in tree.named("launchSettings.json"):
        for project in owners.of(path):
            urls = re.findall(r'"applicationUrl":.*', tree.text(path))
            project.ports.update(int(port) for line in urls for port in re.findall(r":([0-9]{2,5})\b", line))
    _find_unmarked_programs(projects, tree)


def _find_unmarked_programs(projects: dict[str, Project], tree: Tree) -> None:
    """A project that nothing is built from, and that holds no other, is there to be run."""
    needed = {squashed(name) for project in projects.values() for name in project.packages}
    used = {folder for project in projects.values() for folder in project.folders}
    used |= {above for folder in projects for above in list(upwards(folder))[1:]}
    programs = {folder for folder, project in projects.items() if project.runs} - set(tree.roots)
    for folder, project in projects.items():
        is_used = folder in used or not needed.isdisjoint(map(squashed, project.names))
        is_part = folder in tree.roots or not programs.isdisjoint(upwards(folder))
        is_for_builds = any(map(_FOR_BUILDS.search, {folder, posixpath.dirname(folder)} - set(tree.roots)))
        if not (is_used or is_part or project.is_library or is_for_builds):
            project.runs = True


def _read_own_settings(project: Project, path: str, tree: Tree) -> None:
    # A configuration server keeps other applications' files in a subfolder.
    if (
        not re.search(r"/(resources(/config)?|conf|config)$", posixpath.dirname(path))
        and posixpath.dirname(path) != project.folder
    ):
        return
    for key, written, _ in read_settings(tree, path):
        value = expanded(written, {})
        if key in _NAME_KEYS and value and UNKNOWN not in value and "$" not in value:
            # Where profiles disagree, one was copied from another service.
            is_own = squashed(value) == squashed(posixpath.basename(project.folder))
            project.application_names.insert(0 if is_own else len(project.application_names), value)
            project.runs = True
        elif key in _PORT_KEYS and re.fullmatch("[0-9]{2,5}", value):
            project.ports.add(int(value))


def read_skaffold(tree: Tree, findings: Findings) -> None:
    """Skaffold says which folder each image is built from."""
    for path in tree.named("skaffold*.y*ml"):
        findings.used.add(path)
        for document in tree.documents(path):
            for artifact in fields_at(document, "build.artifacts"):
                for image in texts_at(artifact, "image"):
                    context = text_at(artifact, "jib.project") or text_at(artifact, "context") or "."
                    findings.built_images[repository_of(image)] = resolved(posixpath.dirname(path), context)
