"""The projects in a repository: each folder with a build file, what it is called and what it is built from."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from hopline.sources.discovery.comments import HASHES, MARKUP, SLASHES, without_comments
from hopline.sources.discovery.fields import entries_at, fields_at, place_of, text_at
from hopline.sources.discovery.findings import Place
from hopline.sources.discovery.ownership import is_inside, upwards
from hopline.sources.discovery.tree import Tree, matches_with_lines, resolved

DOCKERFILES = ("Dockerfile*", "*.Dockerfile", "*.dockerfile", "Containerfile")
_HOLD_NO_PROJECT = frozenset(
    {"docker", ".docker", "src", "main", "target", "build", "deploy", "dist", "libs"}
)

_NOT_MAVEN_DEPENDENCIES = re.compile(
    r"<(dependencyManagement|build|exclusions|reporting|profiles)>[\s\S]*?</\1>|(?P<literal>(?!))"
)
_MAVEN_ARTIFACT = re.compile(r"<artifactId>\s*([^<\s]+)")
_MAVEN_BLOCK = re.compile(r"<(dependency|parent)>[\s\S]*?</\1>|(?P<literal>(?!))")
_NOT_GRADLE_DEPENDENCIES = re.compile(
    r"\b(?:test\w*|classpath|mavenBom|exclude|compileOnly|annotationProcessor)\b *(?:\([^()]*\)|.*)|(?P<literal>(?!))"
)
_GRADLE_DEPENDENCY = re.compile(
    r"project\((?:path *[:=] *)?['\"](?P<project>[^'\"]+)['\"]\)(?! *[.{])"
    r"|\b(?:libs|projects)\.(?P<catalog>[\w.]+)"
    r"|(?:['\"](?:[\w.-]+|\$\{?\w+\}?):|group.*?name *[:=] *['\"])(?P<artifact>[A-Za-z][\w.-]*)"
)
_GRADLE_PROJECT_BLOCK = re.compile(r"(?m)^project\(.*\{$[\s\S]*?^\}|(?P<literal>(?!))")
_DOTNET_REFERENCE = re.compile(r'<(Project|Package)Reference\s+Include="([^"]+)"')
_GO_MODULE = re.compile(
    r"^(module|require|replace)?[ \t]*([\w.-]+/[\w./-]+|(?<=module )\S+)(.*)", re.MULTILINE
)
_LISTED_PACKAGE = re.compile(r"""(?:^|["'])[ \t]*(?:gem ["']|\{:)?([A-Za-z][\w.-]*)""", re.MULTILINE)
_LOCAL_PATH = re.compile(r"""(?:\bpath *[=:] *["']|^-e +|@ *file:)(\.[^"'\s]*)""", re.MULTILINE)
_DOCKER_LINE = re.compile(r"^(COPY|ADD|EXPOSE|FROM|CMD|ENTRYPOINT)[ \t]+(.*)", re.MULTILINE | re.IGNORECASE)
_DESCRIBE_A_PACKAGE = ("name", "scripts", "dependencies", "require")
_GO_COMMAND = re.compile(r"(.*)/cmd(?:/[^/]+)?")
_STARTS = ("main.py", "app.py", "manage.py", "server.py", "wsgi.py", "config.ru", "src/main.rs", "artisan")


@dataclass(eq=False)
class Project:
    """A folder of code."""

    folder: str
    place: Place
    names: list[str] = field(default_factory=list)
    """What its build files call it."""
    application_names: list[str] = field(default_factory=list)
    """What it calls itself when it runs."""
    ecosystems: dict[str, str] = field(default_factory=dict)
    """That of each of its build files. A name means nothing outside its own."""
    runs: bool = False
    has_main: bool = False
    """Whether its own code has a program's entry point, which a mere parent of programs lacks."""
    is_library: bool = False
    """Whether its files show that it doesn't run."""
    has_code: bool = False
    """Whether it has a build file other than a Dockerfile."""
    dockerfile: str | None = None
    base_images: list[str] = field(default_factory=list)
    ports: set[int] = field(default_factory=set)
    exposed_ports: set[int] = field(default_factory=set)
    packages: dict[str, Place] = field(default_factory=dict)
    """The libraries that it needs, by name. Some may be other projects."""
    folders: dict[str, Place] = field(default_factory=dict)
    """The projects that it needs, by folder."""
    copies: dict[str, Place] = field(default_factory=dict)
    """What its Dockerfile copies, as written."""
    parent: str | None = None
    """The name of the project whose libraries it inherits."""
    passes_down: bool = False
    """Whether the projects in its subfolders inherit its libraries."""


def project_folder(folder: str, tree: Tree) -> str:
    """`cart` of `cart/src/main/docker` or `cart/target`, which are parts of a project and not its top."""
    if tree.root_of(top := folder.partition("/src/main/")[0]):
        folder = top
    while posixpath.basename(folder) in _HOLD_NO_PROJECT and tree.root_of(posixpath.dirname(folder)):
        folder = posixpath.dirname(folder)
    return folder


def find_projects(tree: Tree) -> dict[str, Project]:
    """Every project, by its folder."""
    projects: dict[str, Project] = {}
    go_mains = _go_mains(tree)
    for ecosystem, patterns, read in _READERS:
        for path in go_mains if read is _go_program else tree.named(*patterns):
            folder = posixpath.dirname(path)
            if folder not in projects and (read is _dockerfile or folder.endswith("/src")):
                folder = project_folder(folder, tree)
            elif read is _go_program:
                folder = _go_program_folder(folder, go_mains, tree)
            project = projects.setdefault(folder, Project(folder, Place(path, 1)))
            project.has_code |= read is not _dockerfile
            project.ecosystems[path] = ecosystem
            read(project, path, tree)
    return projects


def _found(pattern: re.Pattern[str], text: str, path: str) -> Iterator[tuple[re.Match[str], Place]]:
    return ((match, Place(path, line)) for match, line in matches_with_lines(pattern, text))


def _maven(project: Project, path: str, tree: Tree) -> None:
    text = without_comments(without_comments(tree.text(path), MARKUP), _NOT_MAVEN_DEPENDENCIES)
    project.names += _MAVEN_ARTIFACT.findall(without_comments(text, _MAVEN_BLOCK))[:1]
    project.runs |= "<packaging>war<" in text
    project.is_library = "<packaging>pom<" in text
    for block, place in _found(_MAVEN_BLOCK, text, path):
        for artifact, line in matches_with_lines(_MAVEN_ARTIFACT, block[0]):
            if block[1] == "parent":
                project.parent = artifact[1]
            elif "<scope>test<" not in block[0]:
                project.packages[artifact[1]] = Place(path, place.line + line - 1)


def _gradle(project: Project, path: str, tree: Tree) -> None:
    text = without_comments(without_comments(tree.text(path), SLASHES), _NOT_GRADLE_DEPENDENCIES)
    project.names.append(posixpath.basename(project.folder))
    project.runs |= "mainClass" in text
    project.passes_down = bool(re.search(r"\b(subprojects|allprojects)\b", text))
    # What a top build file gives to one project by name is not given to all.
    text = without_comments(text, _GRADLE_PROJECT_BLOCK)
    for match, place in _found(_GRADLE_DEPENDENCY, text, path):
        name = match["artifact"] or (match["project"] or "").rpartition(":")[2] or match["catalog"] or ""
        project.packages[name if match["artifact"] else name.replace(".", "-")] = place


def _dotnet(project: Project, path: str, tree: Tree) -> None:
    text = without_comments(tree.text(path), MARKUP)
    project.names.append(posixpath.splitext(posixpath.basename(path))[0])
    project.is_library = True  # Unless it says that it runs.
    if re.search("Aspire.AppHost|IsAspireHost|Aspire.Hosting.AppHost", text):
        return  # It starts the projects that it refers to, and isn't built from them.
    project.runs |= bool(
        re.search(r"Sdk\.(Web|Worker|BlazorWebAssembly)|<OutputType>Exe|Sdk\.Functions", text)
    )
    for match, place in _found(_DOTNET_REFERENCE, text, path):
        if match[1] == "Package":
            project.packages[match[2]] = place
        else:
            project.folders[posixpath.dirname(resolved(posixpath.dirname(path), match[2]))] = place


def _package_json(project: Project, path: str, tree: Tree) -> None:
    for document in tree.documents(path, tree.text(path).expandtabs(1)):
        project.names += filter(None, [text_at(document, "name")])
        project.runs |= any(text_at(document, f"scripts.{script}") for script in ("start", "serve"))
        project.is_library = any(next(fields_at(document, key), None) for key in ("exports", "types", "bin"))
        # One that only gives its folder's module type is a setting.
        project.is_library |= not any(next(fields_at(document, key), None) for key in _DESCRIBE_A_PACKAGE)
        for section in ("dependencies", "peerDependencies", "devDependencies", "require"):
            for name, version in entries_at(document, section):
                kind, _, place = str(version.value).partition(":")
                if kind in ("file", "link"):
                    project.folders[resolved(project.folder, place)] = place_of(version)
                elif section != "devDependencies" or kind in ("workspace", "*"):
                    project.packages[name] = place_of(version)


def _go_module(project: Project, path: str, tree: Tree) -> None:
    for match, place in _found(_GO_MODULE, tree.text(path), path):
        if match[1] == "module":
            project.names.append(match[2])
        elif local := re.search(r"=> *(\.\S*)", match[3]):
            project.folders[resolved(project.folder, local[1])] = place
        elif "// indirect" not in match[3]:
            project.packages[match[2]] = place


def _go_module_of(folder: str, tree: Tree) -> str:
    return next((one for one in upwards(folder) if f"{one}/go.mod" in tree), folder)


def _go_mains(tree: Tree) -> list[str]:
    """Each `main.go`, and the file of any name that starts a command under `cmd`."""
    mains = {posixpath.dirname(path): path for path in tree.named("main.go")}
    for path in tree.named("*.go"):
        folder = posixpath.dirname(path)
        if folder not in mains and _GO_COMMAND.fullmatch(folder) and "\nfunc main()" in tree.text(path):
            mains[folder] = path
    return sorted(mains.values())


def _go_program_folder(folder: str, mains: list[str], tree: Tree) -> str:
    """A module, or a folder, with one command is that program. The top one often has services that are no Go."""
    module, command = _go_module_of(folder, tree), _GO_COMMAND.fullmatch(folder)
    if module == folder:
        return folder
    homes = [module, command[1]] if command else [module]
    for home in (one for one in homes if one not in tree.roots and tree.root_of(one)):
        if folder == f"{home}/cmd" or sum(is_inside(path, home) for path in mains) == 1:
            return home
    return folder


def _go_program(project: Project, path: str, tree: Tree) -> None:
    project.has_main |= "package main" in tree.text(path)
    project.runs |= project.has_main
    if (module := _go_module_of(project.folder, tree)) != project.folder:
        project.folders[module] = Place(path, 1)


def _package_list(project: Project, path: str, tree: Tree) -> None:
    """Python's, Rust's, Ruby's and Elixir's files all list a package at the start of a line or of a string."""
    text = tree.text(path) if path.endswith(".toml") else without_comments(tree.text(path), HASHES)
    text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    project.names += re.findall(r"""(?m)^\s*name *= *["']([\w.-]+)""", text)[:1]
    project.runs |= any(f"{project.folder}/{start}" in tree for start in _STARTS)
    for match, place in _found(_LISTED_PACKAGE, text, path):
        project.packages.setdefault(match[1], place)
    for match, place in _found(_LOCAL_PATH, text, path):
        project.folders[resolved(project.folder, match[1])] = place


def _procfile(project: Project, path: str, tree: Tree) -> None:
    project.runs = True


def _dockerfile(project: Project, path: str, tree: Tree) -> None:
    project.dockerfile = project.dockerfile or path
    for match, place in _found(_DOCKER_LINE, tree.text(path), path):
        instruction, words = match[1].upper(), re.findall(r'[^\s\[\]",]+', match[2])
        plain = [word for word in words if not word.startswith("--")]
        if instruction == "FROM":
            project.base_images = plain[:1]
        elif instruction == "EXPOSE":
            project.exposed_ports.update(map(int, re.findall(r"\b[0-9]{2,5}\b", match[2])))
        elif instruction in ("COPY", "ADD") and "--from" not in match[2]:
            project.copies |= dict.fromkeys(plain[:-1], place)
        project.runs |= project.has_code or instruction in ("EXPOSE", "CMD", "ENTRYPOINT")


_READERS: list[tuple[str, tuple[str, ...], Callable[[Project, str, Tree], None]]] = [
    ("JVM", ("pom.xml",), _maven),
    ("JVM", ("build.gradle", "build.gradle.kts"), _gradle),
    (".NET", ("*.csproj", "*.fsproj", "*.vbproj"), _dotnet),
    ("npm", ("package.json",), _package_json),
    ("PHP", ("composer.json",), _package_json),
    ("Go", ("go.mod",), _go_module),
    ("Go", (), _go_program),
    ("Python", ("pyproject.toml", "requirements.txt", "Pipfile", "setup.py"), _package_list),
    ("Rust", ("Cargo.toml",), _package_list),
    ("Ruby", ("Gemfile",), _package_list),
    ("Elixir", ("mix.exs",), _package_list),
    ("JVM", ("build.sbt",), _package_list),
    ("", ("Procfile",), _procfile),
    ("", DOCKERFILES, _dockerfile),
]
