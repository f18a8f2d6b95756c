"""Flux's and Argo CD's objects, and those that an operator runs something for. Each is a unit."""

from __future__ import annotations

from collections import defaultdict

from hopline.core.batches import End
from hopline.sources.discovery.addresses import AddressFinder
from hopline.sources.discovery.fields import fields_at, flattened, place_of, settings_at, text_at, texts_at
from hopline.sources.discovery.findings import Definition, Findings, Link, Platform
from hopline.sources.discovery.helm import RELEASE_HOST_ENDINGS, images_in
from hopline.sources.discovery.kubernetes_objects import Manifest
from hopline.sources.discovery.settings_files import with_embedded_files
from hopline.sources.discovery.tree import Tree, resolved
from hopline.sources.vocabulary import SERVICE, VIA, namespaced, present

_VALUES = ("spec.values", "spec.postBuild.substitute", "spec.source.helm", "spec.sources.helm")
_FOLDERS = ("spec.path", "spec.source.path", "spec.sources.path", "spec.chart.spec.chart")
_TARGET_NAMESPACES = ("spec.targetNamespace", "spec.destination.namespace")


def read_releases(manifests: list[Manifest], tree: Tree, finder: AddressFinder, findings: Findings) -> None:
    definitions = {manifest: _definition(manifest, tree, finder) for manifest in manifests}
    findings.definitions += definitions.values()
    findings.applied_namespaces.update(one.namespace for one in definitions.values() if one.namespace)
    by_name: dict[tuple[str, str], list[Manifest]] = defaultdict(list)
    for manifest in manifests:
        by_name[manifest.kind, manifest.name].append(manifest)
    for manifest, definition in definitions.items():
        for needed in fields_at(manifest.document, "spec.dependsOn"):
            name = text_at(needed, "name")
            namespace = text_at(needed, "namespace") or manifest.stated_namespace or definition.namespace
            namesakes = by_name[manifest.kind, name]
            nearest = [
                one for one in namesakes if namespace in (one.stated_namespace, definitions[one].namespace)
            ]
            targets = [definitions[one].end for one in nearest or namesakes] or [End(SERVICE, name)] * bool(
                name
            )
            findings.links += (
                Link(definition.end, target, place_of(needed), {VIA: "dependsOn"}, manifest.file)
                for target in targets
            )


def _definition(manifest: Manifest, tree: Tree, finder: AddressFinder) -> Definition:
    document = manifest.document
    namespace = next((name for path in _TARGET_NAMESPACES for name in texts_at(document, path)), None)
    # These two are kept in the controller's namespace, which says nothing about where their workloads run.
    if manifest.kind not in ("Kustomization", "Application"):
        namespace = namespace or manifest.stated_namespace
    root = tree.root_of(document.path.as_posix())
    folders = [
        resolved(root, folder.lstrip("/")) for path in _FOLDERS for folder in texts_at(document, path) if root
    ]
    values = [one for path in _VALUES for one in fields_at(document, path)]
    settings = list(with_embedded_files(setting for one in values for setting in flattened(one)))
    endings = finder.conventions.table.operators.get(
        f"{manifest.kind}.{manifest.group}", RELEASE_HOST_ENDINGS
    )
    names = [
        manifest.name,
        *texts_at(document, "spec.releaseName"),
        *texts_at(document, "spec.values.fullnameOverride"),
    ]
    chart = text_at(document, "spec.chart.spec.chart").rpartition("/")[2]
    prefixes = [*names, f"{manifest.name}-{chart}"] if chart else names
    return Definition(
        manifest.name,
        Platform.GITOPS,
        place_of(document),
        variant=manifest.kind,
        key=namespaced(manifest.name, namespace, manifest.file.options.namespace),
        namespace=namespace,
        aliases=names[1:],
        hosts=[*prefixes, *(f"{name}-{ending}" for name in prefixes for ending in endings)],
        images=[image for one in values for image in images_in(one)],
        reads=[folder for folder in folders if folder in tree.folders and folder != root],
        labels=settings_at(document, "metadata.labels"),
        clues=finder.clues(settings),
        properties=present(defined_by=manifest.kind, namespace=namespace if namespace != "default" else None),
        file=manifest.file,
    )
