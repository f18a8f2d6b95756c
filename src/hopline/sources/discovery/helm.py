"""Helm charts, read as text: which workloads each has, and the addresses in their values and templates."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from hopline.files.documents import Document
from hopline.sources.discovery.addresses import UNKNOWN, AddressFinder
from hopline.sources.discovery.fields import entries_at, fields_at, flattened, place_of, text_at
from hopline.sources.discovery.findings import Definition, Findings, Link, Place, Platform
from hopline.sources.discovery.helm_templates import RELEASE, Template, Templates
from hopline.sources.discovery.settings_files import with_embedded_files
from hopline.sources.discovery.spellings import squashed
from hopline.sources.discovery.tree import Tree
from hopline.sources.vocabulary import INFERRED, VIA

RELEASE_HOST_ENDINGS = ("master", "primary", "headless", "server", "app", "main", "service", "svc", "http")
"""What charts commonly add to a release's name to name its Service."""

_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "CronJob", "Rollout")
_SELECTOR = re.compile(r"^  selector:\n((?:   .*\n)+)", re.MULTILINE)
_IMAGE = re.compile(r"^[ -]*image: *[\"']?([^\s\"']+)", re.MULTILINE)
_NOT_A_NAME = re.compile(
    r"[-_.]?\b(deployments?|deploy|dep|dpl|sts|ss|statefulset|daemonset|cronjob|templates|ya?ml)\b"
)


def images_in(values: Document) -> list[str]:
    """The images that a chart's values name, each written whole or as a `repository`."""
    settings = flattened(values)
    return [
        value for key, value, _ in settings if re.search(r"(^|\.)image(\.repository|\.name)?$", key) and value
    ]


def read_charts(tree: Tree, finder: AddressFinder, findings: Findings, rendered: set[str]) -> None:
    charts = tree.named("Chart.yaml")
    entries = [
        one for path in charts for chart in tree.documents(path) for one in fields_at(chart, "dependencies")
    ]
    wrappers = {path: name for path in charts if (name := _wrapped_by(path, tree))}
    wrapped = {name for name, count in Counter(wrappers.values()).items() if count > 1}
    # A chart that others use only under aliases, or that several only wrap, is a pattern for services.
    patterns = wrapped | (
        {text_at(one, "name") for one in entries}
        - {text_at(one, "alias") or text_at(one, "name") for one in entries}
    )
    for path in charts:
        folder = posixpath.dirname(path)
        findings.used.add(path)
        findings.used.update(
            tree.under(folder) if folder not in tree.roots else tree.under(f"{folder}/templates")
        )
        for document in tree.documents(path)[: folder not in rendered]:
            if text_at(document, "type") != "library" and text_at(document, "name") not in {"", *patterns}:
                _Chart(folder, document, tree, finder).add_to(findings, wrapped)


def _wrapped_by(path: str, tree: Tree) -> str | None:
    """The chart's only subchart, if that is in the repository and this one's values give it an image."""
    entries = [one for chart in tree.documents(path) for one in fields_at(chart, "dependencies")]
    if len(entries) != 1 or not text_at(entries[0], "repository").startswith("file:"):
        return None
    name, values = text_at(entries[0], "name"), tree.documents(f"{posixpath.dirname(path)}/values.yaml")
    return name if any(images_in(section) for one in values for section in fields_at(one, name)) else None


class _Chart:
    def __init__(self, folder: str, chart: Document, tree: Tree, finder: AddressFinder) -> None:
        self._folder, self._chart, self._tree, self._finder = folder, chart, tree, finder
        self._name = text_at(chart, "name") or posixpath.basename(folder)
        own_files = [
            path for path in tree.under(folder) if re.fullmatch(r"/values[^/]*\.ya?ml", path[len(folder) :])
        ]
        own_files.sort(key=len)
        self._values = [document for path in own_files for document in tree.documents(path)]
        self._templates = Templates(folder, self._name, tree, self._value)

    def add_to(self, findings: Findings, wrapped: set[str]) -> None:
        workloads = [one for one in self._templates.objects if one.kind in _WORKLOADS]
        sections = dict(self._sections_with_images())
        subcharts = list(self._dependencies())
        needed = [(one, place) for one, place in subcharts if one.name not in wrapped]
        if len(workloads) == 1 and len(sections) > 1:
            own = [self._define(name, place_of(section)) for name, section in sections.items()]
        elif len(workloads) > 1:
            own = [self._define_workload(one) for one in workloads]
        elif workloads or needed != subcharts or self._runs_something(has_subcharts=bool(needed)):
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

    def _runs_something(self, has_subcharts: bool) -> bool:
        """A library chart may write the workload. Then this one has an image, or nothing else that it could be for."""
        has_image = any(
            text_at(one, path) for one in self._values[:1] for path in ("image", "image.repository")
        )
        has_objects = any(template.kind for template in self._templates.objects)
        return has_image or not (
            has_subcharts or has_objects or f"{self._folder}/charts" in self._tree.folders
        )

    def _define(self, name: str, place: Place) -> Definition:
        # `postgres` means the subchart `postgresql`, as any other name of its product does.
        rows = self._finder.conventions.kinds_of([name], ()).values()
        names = [name, *(image for row in rows for image in row.images if name.startswith(image))]
        hosts = [f"{prefix}{one}" for one in names for prefix in ("", f"{self._name}-", f"{RELEASE}-")]
        hosts += [f"{host}-{ending}" for host in hosts for ending in RELEASE_HOST_ENDINGS]
        return Definition(name, Platform.HELM, place, variant=self._folder, hosts=hosts)

    def _define_workload(self, template: Template) -> Definition:
        inside = template.start.path.removeprefix(f"{self._folder}/templates/")
        by_file = next(filter(None, _NOT_A_NAME.sub("", inside).split("/")[::-1]), "").strip("-_.")
        name = template.name.removeprefix(f"{RELEASE}-") if template.name not in (self._name, RELEASE) else ""
        definition = self._define(
            name.removeprefix(f"{self._name}-") or by_file or self._name, template.start
        )
        definition.aliases += [name] * bool(name)
        definition.images = [
            image.partition(UNKNOWN)[0].rstrip(":") for image in _IMAGE.findall(template.text)[-1:]
        ]
        definition.images = list(filter(None, definition.images))
        definition.clues = self._finder.clues(self._templates.settings_of(template))
        return definition

    def _name_by_services(self, own: list[Definition], workloads: list[Template]) -> None:
        """A Service's name is a host of the chart's one workload, or of the one that has its selector's labels."""
        for service in (one for one in self._templates.objects if one.name and one.kind == "Service"):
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
                        written = with_embedded_files(flattened(part, key_prefix))
                        settings = [one._replace(value=self._templates.filled(one.value)) for one in written]
                        owner.clues.add(self._finder.clues(settings))
                        owner.images += images_in(Document(part.path, {name: part.value}, 1))[
                            : not owner.images
                        ]
                        owner.manifests.append(part.path.as_posix())
        if only:
            only.manifests.append(self._folder)
            for template in (one for one in self._templates.objects if one.kind != "Secret"):
                only.clues.add(self._finder.clues(self._templates.settings_of(template)))

    def _value(self, path: str) -> str:
        return next((text for values in self._values[:1] if path and (text := text_at(values, path))), "")
