"""What kustomizations add to the manifests beside them. They are read, not applied: `--render` applies them."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hopline.core.errors import FileError
from hopline.files.documents import Document
from hopline.files.yaml import parse_text
from hopline.sources.discovery.fields import fields_at, place_of, text_at, texts_at
from hopline.sources.discovery.findings import Findings, Place, Setting
from hopline.sources.discovery.kubernetes_objects import Manifest
from hopline.sources.discovery.kubernetes_references import CONFIG_MAP, SECRET
from hopline.sources.discovery.settings_files import read_settings, settings_in_lines
from hopline.sources.discovery.tree import Tree, resolved

KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")


class Kustomizations:
    """A patch is part of an object, often misnamed. It adds to the object that it patches, and is no node itself."""

    def __init__(self, tree: Tree, findings: Findings) -> None:
        self.patch_files: set[str] = set()
        self.generated: dict[tuple[str | None, str], list[Setting]] = defaultdict(list)
        """The data of each ConfigMap that is generated, by kind and name. A Secret's is not read."""
        self.namespaces: set[str] = set()
        """Those that overlays put objects in."""
        self.affixes: set[tuple[str, str]] = set()
        """What overlays put before and after the names of objects."""
        self._tree = tree
        self._patches: dict[tuple[str, str], list[Document]] = defaultdict(list)
        for path in tree.named(*KUSTOMIZATIONS):
            findings.used.add(path)
            for document in tree.documents(path):
                self.namespaces.update(texts_at(document, "namespace"))
                self.affixes.add((text_at(document, "namePrefix"), text_at(document, "nameSuffix")))
                self._add_patches(document, posixpath.dirname(path))
                self._add_generators(document, posixpath.dirname(path))
        findings.used |= self.patch_files
        findings.applied_namespaces |= self.namespaces

    def patches_of(self, manifest: Manifest) -> Iterator[Manifest]:
        for patch in self._patches.get((manifest.kind, manifest.name), ()):
            if (
                text_at(patch, "metadata.namespace") in ("", manifest.namespace)
                or not manifest.stated_namespace
            ):
                yield Manifest(
                    manifest.file, patch, manifest.kind, manifest.name, manifest.namespace, manifest.group
                )

    def _add_patches(self, kustomization: Document, folder: str) -> None:
        for key in ("patches", "patchesStrategicMerge", "patchesJson6902"):
            for entry in fields_at(kustomization, key):
                for patch in self._documents_of(entry, folder):
                    kind = text_at(entry, "target.kind") or text_at(patch, "kind")
                    name = text_at(entry, "target.name") or text_at(patch, "metadata.name")
                    self._patches[kind, name].append(_as_partial_object(patch))

    def _documents_of(self, entry: Document, folder: str) -> list[Document]:
        written = next(fields_at(entry, "patch"), None) or next(fields_at(entry, "path"), entry)
        if not isinstance(written.value, str):
            return []
        if "\n" not in written.value:
            self.patch_files.add(path := resolved(folder, written.value))
            return self._tree.documents(path)
        with suppress(FileError):
            return parse_text(Path(entry.path), "\n" * written.line + written.value)
        return []

    def _add_generators(self, kustomization: Document, folder: str) -> None:
        for name in texts_at(kustomization, "secretGenerator.name"):
            self.generated[SECRET, name] = []
        for generator in fields_at(kustomization, "configMapGenerator"):
            data = self.generated[CONFIG_MAP, text_at(generator, "name")]
            for literal in fields_at(generator, "literals"):
                key, _, value = str(literal.value).partition("=")
                data.append(Setting(key, value.strip("\"'"), place_of(literal)))
            for path in (
                resolved(folder, one) for key in ("envs", "env") for one in texts_at(generator, key)
            ):
                data += settings_in_lines(self._tree.text(path), Place(path, 1))
            for file in texts_at(generator, "files"):
                data += read_settings(self._tree, resolved(folder, file.rpartition("=")[2]))


def _as_partial_object(patch: Document) -> Document:
    """A JSON patch's additions to an environment, in the shape of a pod. Any other patch is in such a shape."""
    if not isinstance(patch.value, list):
        return patch
    added = (step for step in patch.items() if "/env" in text_at(step, "path"))
    variables = [
        value.value for step in added for value in fields_at(step, "value") if isinstance(value.value, dict)
    ]
    return Document(patch.path, {"spec": {"containers": [{"env": variables}]}}, patch.line)
