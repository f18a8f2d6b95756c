"""Helm charts, read as text: which workloads each has, and the addresses in their values and templates.

This is no renderer. A plain `.Values` reference is looked up, and whatever else a template computes is unknown.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from hopline.files.documents import Document
from hopline.sources.discovery.addresses import UNKNOWN, AddressFinder
from hopline.sources.discovery.fields import entries_at, fields_at, flattened, place_of, text_at
from hopline.sources.discovery.findings import Definition, Findings, Link, Place, Platform, Setting
from hopline.sources.discovery.settings_files import settings_in_lines, with_embedded_files
from hopline.sources.discovery.spellings import squashed
from hopline.sources.discovery.tree import Tree
from hopline.sources.vocabulary import INFERRED, VIA

RELEASE_HOST_ENDINGS = ("master", "primary", "headless", "server", "app", "main", "service", "svc", "http")
"""What charts commonly add to a release's name to name its Service."""

_ACTION = re.compile(r"\{\{-?\s*(.*?)\s*-?\}\}", re.DOTALL)
_WORKLOAD = re.compile(r"^kind: *(Deployment|StatefulSet|DaemonSet|CronJob|Rollout)\b", re.MULTILINE)
_SERVICE = re.compile(r"^kind: *Service$", re.MULTILINE)
_SELECTOR = re.compile(r"^  selector:\n((?:   .*\n)+)", re.MULTILINE)
_OBJECT_NAME = re.compile(r"^metadata:.*\n(?:(?: .*)?\n)*? {1,4}name: *[\"']?([^\s\"']+)", re.MULTILINE)
_IMAGE = re.compile(r"^[ -]*image: *[\"']?([^\s\"']+)", re.MULTILINE)
_NOT_A_NAME = re.compile(r"[-_.]?\b(deployments?|deploy|dep|statefulset|daemonset|cronjob|templates|ya?ml)\b")


def images_in(values: Document) -> list[str]:
    """The images that a chart's values name, each written whole or as a `repository`."""
    settings = flattened(values)
    return [
        value for key, value, _ in settings if re.search(r"(^|\.)image(\.repository|\.name)?$", key) and value
    ]


def read_charts(tree: Tree, finder: AddressFinder, findings: Findings, rendered: set[str]) -> None:
    for path in tree.named("Chart.yaml"):
        folder = posixpath.dirname(path)
        findings.used.update(
            tree.under(folder) if folder not in tree.roots else tree.under(f"{folder}/templates")
        )
        for document in tree.documents(path)[: folder not in rendered]:
            if text_at(document, "type") != "library":
                _Chart(folder, document, tree, finder).add_to(findings)


@dataclass
class _Template:
    """One YAML document of a template file, with its plain references filled in."""

    start: Place
    text: str

    @property
    def name(self) -> str:
        match = _OBJECT_NAME.search(self.text)
        return match[1].replace(UNKNOWN, "").strip("-") if match else ""

    def settings(self) -> Iterator[Setting]:
        variable = None
        for key, value, place in settings_in_lines(self.text, self.start):
            if key == "value" and variable:
                yield Setting(variable, value, place)
            elif key != "name":
                yield Setting(key, value, place)
            variable = value if key == "name" else None


class _Chart:
    def __init__(self, folder: str, chart: Document, tree: Tree, finder: AddressFinder) -> None:
        self._folder, self._chart, self._tree, self._finder = folder, chart, tree, finder
        self._name = text_at(chart, "name") or posixpath.basename(folder)
        own_files = [
            path for path in tree.under(folder) if re.fullmatch(r"/values[^/]*\.ya?ml", path[len(folder) :])
        ]
        own_files.sort(key=len)
        self._values = [document for path in own_files for document in tree.documents(path)]
        self._templates = [
            one for path in tree.under(f"{folder}/templates") for one in self._read_template(path)
        ]

    def add_to(self, findings: Findings) -> None:
        workloads = [one for one in self._templates if _WORKLOAD.search(one.text)]
        sections = dict(self._sections_with_images())
        needed = list(self._dependencies())
        if len(workloads) == 1 and len(sections) > 1:
            own = [self._define(name, place_of(section)) for name, section in sections.items()]
        elif len(workloads) > 1:
            own = [self._define_workload(one) for one in workloads]
        elif workloads or (self._values and text_at(self._values[0], "image.repository")):
            own = [self._define(self._name, place_of(self._chart))]
            own[0].aliases += [one.name for one in workloads if one.name.startswith(self._name)]
        else:
            own = []
        self._name_by_services(own, workloads)
        self._give_settings(own, [definition for definition, _ in needed])
        findings.definitions += [*own, *(definition for definition, _ in needed)]
        findings.unrendered += [self._folder] * bool(own)
        for definition, place in needed if len(own) == 1 else ():
            findings.links.append(
                Link(own[0].end, definition.end, place, {INFERRED: True, VIA: "a subchart"})
            )

    def _define(self, name: str, place: Place) -> Definition:
        hosts = [f"{prefix}{name}" for prefix in ("", f"{self._name}-")]
        hosts += [f"{host}-{ending}" for host in hosts for ending in RELEASE_HOST_ENDINGS]
        return Definition(name, Platform.HELM, place, variant=self._folder, hosts=hosts)

    def _define_workload(self, template: _Template) -> Definition:
        inside = template.start.path.removeprefix(f"{self._folder}/templates/")
        by_file = next(filter(None, _NOT_A_NAME.sub("", inside).split("/")[::-1]), "")
        name = template.name if template.name != self._name else ""
        definition = self._define(
            name.removeprefix(f"{self._name}-") or by_file or self._name, template.start
        )
        definition.images = [
            image.partition(UNKNOWN)[0].rstrip(":") for image in _IMAGE.findall(template.text)[-1:]
        ]
        definition.images = list(filter(None, definition.images))
        definition.clues = self._finder.clues(list(template.settings()))
        return definition

    def _name_by_services(self, own: list[Definition], workloads: list[_Template]) -> None:
        """A Service's name is a host of the chart's one workload, or of the one that has its selector's labels."""
        for service in (one for one in self._templates if one.name and _SERVICE.search(one.text)):
            selector = _SELECTOR.search(service.text)
            labels = [
                line.strip() for line in (selector[1] if selector else "").splitlines() if UNKNOWN not in line
            ]
            fitting = [
                definition
                for definition, workload in zip(own, workloads, strict=False)
                if labels and all(f" {label}\n" in workload.text for label in labels)
            ]
            for definition in (
                own if len(own) == 1 else fitting[: len(fitting) == 1 and len(own) == len(workloads)]
            ):
                definition.hosts.append(service.name)

    def _dependencies(self) -> Iterator[tuple[Definition, Place]]:
        for document in (self._chart, *self._tree.documents(f"{self._folder}/requirements.yaml")):
            for entry in fields_at(document, "dependencies"):
                name = text_at(entry, "alias") or text_at(entry, "name")
                is_off = self._value(text_at(entry, "condition")).lower() == "false"
                if name and not is_off and not re.search("common|library|template|base", name):
                    yield self._define(name, place_of(entry)), place_of(entry)

    def _sections_with_images(self) -> Iterator[tuple[str, Document]]:
        """A template that ranges over its values makes a workload of each such section."""
        for values in self._values[:1]:
            for path in ("", "services", "components", "apps", "microservices", "deployments"):
                for name, section in entries_at(values, path):
                    if name != "global" and (
                        text_at(section, "image") or text_at(section, "image.repository")
                    ):
                        yield name, section

    def _give_settings(self, own: list[Definition], needed: list[Definition]) -> None:
        """A section of the values belongs to the unit that it is named after, or else to the chart's only one."""
        named = {squashed(one.name): one for one in (*needed, *own)}
        only = own[0] if len(own) == 1 else None
        for values in self._values:
            for key, section in entries_at(values, ""):
                inner = [(name, one) for name, one in entries_at(section, "") if squashed(name) in named]
                is_group = inner and not only and squashed(key) not in named
                for name, part in inner if is_group else [(key, section)]:
                    if owner := named.get(squashed(name), only):
                        key_prefix = "" if squashed(name) in named else name
                        settings = list(with_embedded_files(flattened(part, key_prefix)))
                        owner.clues.add(self._finder.clues(settings))
                        owner.images += images_in(Document(part.path, {name: part.value}, 1))[
                            : not owner.images
                        ]
                        owner.manifests.append(part.path.as_posix())
        if only:
            only.manifests.append(self._folder)
            only.clues.add(
                self._finder.clues([one for template in self._templates for one in template.settings()])
            )

    def _read_template(self, path: str) -> Iterator[_Template]:
        if not path.endswith((".yaml", ".yml")):
            return
        line = 1
        for text in re.split(r"(?m)^---.*", _ACTION.sub(self._filled, self._tree.text(path))):
            yield _Template(Place(path, line), re.sub(rf"(?m)^[ {UNKNOWN}]+$", "", text))
            line += text.count("\n")

    def _filled(self, action: re.Match[str]) -> str:
        reference = re.match(r"\$?\.(Values\.([\w.]+)|Chart\.Name)\s*(\||$)", action[1])
        value = (self._value(reference[2]) if reference[2] else self._name) if reference else ""
        return (value if value and "\n" not in value and "{{" not in value else UNKNOWN) + "\n" * action[
            0
        ].count("\n")

    def _value(self, path: str) -> str:
        return next((text for values in self._values[:1] if path and (text := text_at(values, path))), "")
