"""Discovery from start to end.

1. Readers of deployment and build files say which units exist, what they are called and which paths are theirs.
2. Definitions that share a name, an image or a build folder become one unit.
3. Each unit's files are searched for addresses. One that reaches another unit is an edge.
4. The conventions add what frameworks imply with no address.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from hopline.core.batches import Source
from hopline.files.documents import Document
from hopline.sources.already_loaded import nodes_in
from hopline.sources.discovery.addresses import AddressFinder
from hopline.sources.discovery.applications import describe_applications, read_skaffold
from hopline.sources.discovery.aspire import read_app_hosts
from hopline.sources.discovery.build_files import find_projects
from hopline.sources.discovery.cluster import Cluster
from hopline.sources.discovery.code_owners import CodeOwners, teams_in_labels
from hopline.sources.discovery.compose import read_compose
from hopline.sources.discovery.conventions import Conventions
from hopline.sources.discovery.corrections import Corrector
from hopline.sources.discovery.dapr import is_component, read_component
from hopline.sources.discovery.directory import Directory
from hopline.sources.discovery.file_search import FileSearch
from hopline.sources.discovery.findings import Findings, Link, infers
from hopline.sources.discovery.helm import read_charts
from hopline.sources.discovery.inference import Inference, implied_servers, with_telemetry_apart
from hopline.sources.discovery.kubernetes import read_kubernetes
from hopline.sources.discovery.kubernetes_objects import Manifest, read_manifests
from hopline.sources.discovery.kustomize import Kustomizations
from hopline.sources.discovery.libraries import Builds
from hopline.sources.discovery.overview import Overview
from hopline.sources.discovery.ownership import upwards
from hopline.sources.discovery.project_matches import ProjectMatcher
from hopline.sources.discovery.rendered import Renderer
from hopline.sources.discovery.source_builder import SourceBuilder, paths_of
from hopline.sources.discovery.terraform import read_terraform
from hopline.sources.discovery.tree import Tree
from hopline.sources.discovery.unit_merge import merge_definitions
from hopline.sources.discovery.units import Unit, deployed_of
from hopline.sources.discovery.usage import Usage
from hopline.sources.file import STRANGER, File, NotASource
from hopline.sources.paths_to_files import Folder, passing_over_faults
from hopline.sources.vocabulary import DEPENDS_ON, INFERRED, OWNS, SERVICE, VIA, some

_MOST_NOTES = 5
_OF_NO_INTEREST = (
    "The file is empty",
    "The file holds no data",
    "This is not valid",
    "a table with no known",
)


def discover(files: list[File]) -> list[Source]:
    """The sources of a load's folders, Compose files and Kubernetes manifests."""
    return _Discovery(files).sources()


class _Discovery:
    def __init__(self, files: list[File]) -> None:
        self._files, self._load = files, files[0].load
        self._folders = [file for file in files if isinstance(file, Folder)]
        roots = [folder.root.as_posix() for folder in self._folders]
        self._tree = Tree(
            roots, (path for folder in self._folders for path in folder.contents), self._load.reading.links
        )
        self._corrector = Corrector(self._tree, self._load)
        self._conventions = Conventions(self._corrector.conventions)
        self._finder = AddressFinder(self._conventions)
        self._findings = Findings(used={file.path.as_posix() for file in files})
        self._rendered: set[str] = set()

    def sources(self) -> list[Source]:
        findings, tree = self._findings, self._tree
        cluster = self._read_deployments()
        projects = find_projects(tree)
        describe_applications(projects, tree)
        matcher = ProjectMatcher(
            merge_definitions(findings.definitions, self._conventions), projects, tree, self._conventions
        )
        matcher.match(findings)
        units = self._corrector.merged(matcher.units)
        deployed = self._load.reading.deployed = deployed_of(units)
        given_up = self._load.deployed_before.given_up_by(deployed)
        # Code that a service has left behind is no service, and its folder's name is no host name.
        units = [unit for unit in units if unit.is_deployed or given_up.folders.isdisjoint(unit.folders)]
        retired_names = given_up.names - deployed.names
        if not units and not findings.plumbing:
            return self._nothing()

        builds = Builds(units, projects, tree)
        search = FileSearch(units, builds, tree, self._finder)
        search.run(findings)
        if self._folders and infers(self._folders[0]):
            units += implied_servers(units, self._conventions)
        stored = self._load.stored.of(["compose", "kubernetes", "repository"])
        earlier = (node for source in stored for node in nodes_in(source, [SERVICE]))
        directory = Directory(units, cluster, findings.applied_namespaces, earlier, retired_names)
        stated = [
            replace(link, source=directory.final(link.source), target=directory.final(link.target))
            for link in findings.links
        ]
        Usage(search.files, tree, directory, self._conventions).share_out(
            units, list(builds.libraries.values()), findings.named_settings
        )
        inference = Inference(units, stated, directory, self._conventions)
        inference.run(search.shared)
        links = [
            with_telemetry_apart(link, directory, self._conventions) for link in (*stated, *inference.links)
        ]
        links, withheld = self._wanted([*links, *builds.links])
        links = self._corrector.corrected(links, units, directory)

        builder = SourceBuilder(findings, list(self._folders), self._rendered)
        builder.add_units(units)
        builder.add_libraries(builds.libraries.values())
        for node, file in findings.plumbing:
            builder.add_node(node, file)
        links += self._owners(units, builds, builder)
        builder.add_links(links)
        sources = list(builder.sources())
        for source in (one for one in sources if withheld[one.name]):
            source.details["inferable"] = withheld[source.name]
        if self._folders and units:
            counts = len(builds.libraries), tree.passed_over, len(findings.unrendered)
            overview = partial(
                Overview, self._load.reading.sources, units, inference.unmatched, *counts, builder.cite
            )
            self._load.when_joined.append(lambda: self._report(overview(), sources[-1]))
        return sources

    def _read_deployments(self) -> Cluster:
        tree, finder, findings = self._tree, self._finder, self._findings
        read_compose([file for file in self._files if file.format == "compose"], tree, finder, findings)
        overlays = Kustomizations(tree, findings)
        renderer = Renderer(tree, self._files[0])
        outputs = list(renderer.outputs()) if self._load.options.render else []
        self._rendered = {file.path.as_posix() for file, _ in outputs}
        manifests = list(self._manifests(outputs, overlays.patch_files | renderer.inputs))
        cluster = read_kubernetes(manifests, overlays, tree, finder, findings, self._load)
        read_charts(tree, finder, findings, renderer.charts)
        read_app_hosts(tree, findings)
        read_terraform(tree, finder, findings)
        read_skaffold(tree, findings)
        return cluster

    def _manifests(self, rendered: list[tuple[File, list[Document]]], inputs: set[str]) -> Iterator[Manifest]:
        """The objects in the manifests, without the templates and patches that they are made from."""
        templates = {f"{path.rpartition('/')[0]}/templates" for path in self._tree.named("Chart.yaml")}
        written = []
        for file in (one for one in self._files if one.format == "kubernetes"):
            path = file.path.as_posix()
            is_template = not templates.isdisjoint(upwards(path))
            if not file.named and (path in inputs or is_template):
                self._load.reading.emptied.add(file.name)
            else:
                written.append((file, list(file.documents())))
        left_out: dict[File, Counter[str]] = {}
        for file, documents in (*written, *rendered):
            self._findings.sources[file] = [file.name]
            with passing_over_faults(file):
                counts = left_out.setdefault(file, Counter())
                objects = documents if file.named else list(self._without_components(documents))
                yield from read_manifests(file, objects, self._conventions.table.operators, counts)
        self._say_left_out({file: counts for file, counts in left_out.items() if counts})

    def _without_components(self, documents: list[Document]) -> Iterator[Document]:
        for document in documents:
            if is_component(document):
                self._findings.named_settings.append(read_component(document, self._finder))
            else:
                yield document

    def _say_left_out(self, left_out: dict[File, Counter[str]]) -> None:
        """A note for each file, or one for all where a folder has many."""
        if self._folders and len(left_out) > _MOST_NOTES:
            left_out = {self._folders[0]: sum(left_out.values(), Counter())}
        for file, counts in left_out.items():
            kinds = some((f"{count} {kind}" for kind, count in counts.most_common()), most=12)
            file.skip(f"objects that are not read ({kinds})")

    def _nothing(self) -> list[Source]:
        self._load.reading.emptied.update(file.name for file in self._files)
        if len(self._files) == 1 and self._files[0].named:
            raise NotASource(
                self._files[0].path, "It holds no workload, Service, Ingress, ConfigMap, Secret or claim."
            )
        return []

    def _wanted(self, links: list[Link]) -> tuple[list[Link], Counter[str]]:
        """Without inferred edges that are declared too or not asked for. It counts the latter, by source."""
        declared = {
            (link.source, link.type, link.target) for link in links if INFERRED not in link.properties
        }
        kept, withheld = [], set()
        for link in (one for one in links if one.source != one.target or one.file):
            carrier = link.file or (self._folders or self._files)[0]
            if INFERRED not in link.properties:
                kept.append(link)
            elif (link.source, link.type, link.target) in declared:
                continue
            elif infers(carrier):
                kept.append(link)
            elif link.type == DEPENDS_ON:
                withheld.add((carrier.name, link.source, link.target))
        return kept, Counter(name for name, _, _ in withheld)

    def _owners(self, units: list[Unit], builds: Builds, builder: SourceBuilder) -> Iterator[Link]:
        owned = [(unit.end, unit.folders or paths_of(unit)) for unit in units]
        owned += [(library.end, [library.folder]) for library in builds.libraries.values()]
        for root in self._tree.roots:
            code_owners = CodeOwners(self._tree, root, self._load.top)
            for end, paths in owned:
                for owner, place in code_owners.of(paths):
                    builder.add_node(owner, None, place.path)
                    yield Link(owner.end, end, place, {VIA: "CODEOWNERS"}, type=OWNS)
        for unit in units:
            for one in unit.definitions:
                is_wanted = not (one.file and one.file.format == "compose" and one.file.named) or infers(
                    one.file
                )
                for owner, label in teams_in_labels(one.labels, self._conventions) if is_wanted else ():
                    builder.add_node(owner, one.file, label.place.path)
                    yield Link(owner.end, unit.end, label.place, {VIA: label.key}, one.file, OWNS)

    def _report(self, overview: Overview, source: Source) -> None:
        source.details["discovery"] = overview.details()
        reading = self._load.reading
        reading.found += overview.lines()
        read = {self._load.name_of(Path(path)) for path in self._findings.used} - {
            one.name for one in self._files
        }
        reading.skipped[:] = [note for note in reading.skipped if _is_news(note, read)]


def _is_news(note: str, read: set[str]) -> bool:
    """In a repository, most files are no source, and discovery has read many that were skipped as none."""
    name, _, reason = note.partition(": ")
    is_settings = name.endswith((".json", ".yaml", ".yml", ".txt")) and reason.startswith(_OF_NO_INTEREST)
    return not (name in read or is_settings or reason == f"{STRANGER}.")
