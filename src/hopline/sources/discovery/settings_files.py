"""Reads any configuration file as settings: YAML, JSON, XML, properties, `.env`, proxies' files and scripts."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from hopline.core.errors import FileError
from hopline.files.yaml import parse_text
from hopline.sources.discovery.addresses import arguments_as_settings
from hopline.sources.discovery.comments import MARKUP, SLASHES, without_comments
from hopline.sources.discovery.conventions import fits
from hopline.sources.discovery.fields import flattened
from hopline.sources.discovery.findings import Place, Setting
from hopline.sources.discovery.tree import Tree, matches_with_lines

_TEMPLATE_ENDING = re.compile(r"\.(template|tmpl|tpl|j2|erb|example|sample|dist|in)$")
_YAML = ("*.yaml", "*.yml")
_SURELY_SETTINGS = ("*config*", "*settings*", "ocelot*", "*proxy*", "krakend*", "*env*")
_URL_OF_BARE_HOST = re.compile(r"://[\w-]++(?!\.)")
_LONGEST_OTHER_JSON = 10_000
_XML = (
    "logback*.xml",
    "log4j*.xml",
    "*context*.xml",
    "*beans*.xml",
    "persistence.xml",
    "*.cfg.xml",
    "*.config",
)
_SCRIPTS = ("dockerfile*", "*.dockerfile", "containerfile", "procfile", "*.sh")
_LINES = (
    "*.properties",
    "*.conf",
    "*.cfg",
    "*.ini",
    "*.toml",
    "*.env",
    ".env*",
    "*.vcl",
    "caddyfile*",
    "*.alloy",
)
_NO_SETTINGS = (
    *(
        "*lock*",
        "*openapi*",
        "*swagger*",
        "tsconfig*",
        "messages*",
        "*wrapper*",
        "pyproject.toml",
        "cargo.toml",
    ),
    *("*[._-]test.*", "*[._-]tests.*", ".env.test*", "mkdocs.yml", "catalog-info.y*ml", "hopline.yaml"),
    *("package.json", "*postman*", "*collection*", "*realm*", "*dashboard*", "*schema*", "cypress.json"),
    *("sonar-project.properties", "wait-for-it.sh"),
    *(
        f"*{chore}*.sh"
        for chore in ("build", "deploy", "install", "publish", "push", "release", "test", "health")
    ),
)
_BUILD_PLACEHOLDER = re.compile(r"@[\w.-]+@|\{\{.*?\}\}|<%.*?%>")
_RUBY_VARIABLE = re.compile(r"""<%= *ENV(?:\.fetch\(|\[)["'](\w+)["'](?:[^%"']*["']([^"']*)["'])?[^%\n]*%>""")
_XML_VALUE = re.compile(
    r"""<([\w.-]+)>([^<]+)<|(?<=\s)([\w.:-]++)="([^"]*)"(?:\s+(?:value|connectionString)="([^"]*)")?"""
)
_LINE = re.compile(
    r"""\s*(?:export\s+|set\s+\$)?["']?([A-Za-z_][\w.\[\]-]*)["']?(?:\s*(?:=>|=|:(?!//))|\s)\s*(.*)"""
)


def _plain_name(path: str) -> str:
    """The name that a file has once it is filled in, with what its folder says of its format."""
    folder, name = posixpath.split(_TEMPLATE_ENDING.sub("", path))
    if "." not in name and folder.endswith(("/sites-enabled", "/sites-available", "/conf.d")):
        return f"{name}.conf"
    return f"config.{name}" if name.endswith(".json") and folder.endswith("/config") else name


def is_settings(path: str) -> bool:
    name = _plain_name(path)
    return fits(name, (*_YAML, "*.json", *_XML, *_SCRIPTS, *_LINES)) and not fits(name, _NO_SETTINGS)


def read_settings(tree: Tree, path: str) -> list[Setting]:
    """The settings of a file, which are none if it is no configuration."""
    if not is_settings(path):
        return []
    name = _plain_name(path)
    is_json = name.endswith(".json")
    if is_json and not fits(name, _SURELY_SETTINGS):
        return _urls_in_json(tree, path)
    if is_json or fits(name, _YAML):
        return _nested_settings(tree, path, is_json)
    if fits(name, _XML):
        return list(_in_xml(path, tree.text(path)))
    if fits(name, _SCRIPTS):
        return list(arguments_as_settings(_commands(path, tree.text(path))))
    return list(settings_in_lines(tree.text(path), Place(path, 1)))


def _nested_settings(tree: Tree, path: str, is_json: bool) -> list[Setting]:
    text = without_comments(tree.text(path), SLASHES).expandtabs(1) if is_json else tree.text(path)
    documents = tree.documents(path, _BUILD_PLACEHOLDER.sub("$_", _RUBY_VARIABLE.sub(r"${\1:\2}", text)))
    return list(with_embedded_files(setting for document in documents for setting in flattened(document)))


def _urls_in_json(tree: Tree, path: str) -> list[Setting]:
    """Most JSON is data, so only a short file that is no saved trace is looked at, and only for URLs of bare hosts."""
    text = tree.text(path)
    if len(text) > _LONGEST_OTHER_JSON or "traceId" in text or not _URL_OF_BARE_HOST.search(text):
        return []
    return [one for one in _nested_settings(tree, path, is_json=True) if _URL_OF_BARE_HOST.search(one.value)]


def settings_in_lines(text: str, start: Place, key: str = "") -> Iterator[Setting]:
    """`key=value`, `key: value` and `directive value;`. A line with no key goes on from the one before."""
    for number, whole in enumerate(text.split("\n"), start.line):
        line = re.sub(r"(^|\s)#.*|^\s*(;|!|//).*", "", whole)
        # A proxy's block may be written on one line.
        for part in re.split(r"(?<!\$)\{\s|;\s", line):
            if match := _LINE.match(part.lstrip(" -")):
                key, part = match[1], match[2]
            if value := part.strip().rstrip(";,").strip("\"'"):
                yield Setting(key, value, Place(start.path, number))


def _commands(path: str, text: str) -> Iterator[Setting]:
    for number, line in enumerate(text.split("\n"), 1):
        if not re.match(r"\s*(#|FROM |LABEL |RUN |ADD |COPY |HEALTHCHECK |echo )", line):
            command = re.sub(r"^\s*(?:ENV|ARG)\s+(\w+)\s+", r"\1=", line).rstrip("\\")
            yield Setting("command", re.sub(r'[\[\]]|(?<="),', " ", command), Place(path, number))


def _in_xml(path: str, text: str) -> Iterator[Setting]:
    for match, line in matches_with_lines(_XML_VALUE, without_comments(text, MARKUP)):
        element, content, attribute, first, second = match.groups()
        key, value = (element, content) if element else (first, second) if second else (attribute, first)
        if re.fullmatch(r"[\w.:-]+", key):
            yield Setting(key, value.strip(), Place(path, line))


def with_embedded_files(settings: Iterable[Setting]) -> Iterator[Setting]:
    """A value of several lines is a file, as a ConfigMap or a chart's values may hold. It gives its own settings."""
    for setting in settings:
        key, value, (path, line) = setting
        if "\n" not in value.strip():
            yield setting
            continue
        try:
            documents = (
                parse_text(Path(path), "\n" * line + value)
                if key.endswith((".yaml", ".yml", ".json"))
                else []
            )
        except FileError:
            documents = []
        inner = [one for document in documents for one in flattened(document)]
        yield from inner or settings_in_lines(value, Place(path, line + 1), key)
