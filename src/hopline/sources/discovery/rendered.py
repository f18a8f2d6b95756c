"""`--render`: has Helm and Kustomize themselves turn charts and overlays into manifests."""

from __future__ import annotations

import posixpath
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hopline.core.errors import FileError
from hopline.files.documents import Document
from hopline.files.yaml import parse_text
from hopline.sources.discovery.fields import text_at, texts_at
from hopline.sources.discovery.kustomize import KUSTOMIZATIONS
from hopline.sources.discovery.tree import Tree, resolved
from hopline.sources.file import File

_SECONDS_ALLOWED = 120


class Renderer:
    """What is rendered is one source for each chart or overlay, and cites its file with no line."""

    def __init__(self, tree: Tree, folder: File) -> None:
        self.charts: set[str] = set()
        self.inputs: set[str] = set()
        """The manifests that went into an overlay, and so are not read again by themselves."""
        self._tree, self._folder = tree, folder

    def outputs(self) -> Iterator[tuple[File, list[Document]]]:
        charts = [posixpath.dirname(path) for path in self._tree.named("Chart.yaml")]
        for chart in charts:
            is_subchart = any(chart.startswith(f"{other}/charts/") for other in charts)
            path = f"{chart}/Chart.yaml"
            name = (
                next((text_at(one, "name") for one in self._tree.documents(path)), "").lstrip("-")
                or "release"
            )
            if not is_subchart and (output := self._run(path, "helm", "template", name, chart)):
                self.charts.update(
                    one for one in charts if one == chart or one.startswith(f"{chart}/charts/")
                )
                yield output
        overlays = {posixpath.dirname(path): path for path in self._tree.named(*KUSTOMIZATIONS)}
        parts = {folder: self._parts(folder, path) for folder, path in overlays.items()}
        included = {part for found in parts.values() for part in found}
        for folder, path in overlays.items():
            if folder in included or any(
                text_at(one, "kind") == "Component" for one in self._tree.documents(path)
            ):
                continue
            inputs = _all_parts(folder, parts)
            if any(part not in self._tree and part not in self._tree.folders for part in inputs):
                self._file(path).warn(
                    "it was not rendered, because it refers to something outside the folder"
                )
            elif output := self._run(path, "kubectl", "kustomize", folder):
                self.inputs |= inputs
                yield output

    def _parts(self, folder: str, path: str) -> list[str]:
        keys = ("resources", "bases", "components")
        return [
            resolved(folder, part)
            for one in self._tree.documents(path)
            for key in keys
            for part in texts_at(one, key)
        ]

    def _file(self, path: str) -> File:
        root = Path(self._tree.root_of(path) or self._folder.root)
        return replace(File(Path(path), self._folder.load, root, named=False), format="kubernetes")

    def _run(self, path: str, *command: str) -> tuple[File, list[Document]] | None:
        file = self._file(path)
        if shutil.which(command[0]) is None:
            file.warn(f"it was not rendered, because {command[0]} is not installed")
            return None
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS_ALLOWED
            )
            if done.returncode == 0:
                return file, parse_text(file.path, done.stdout.decode(errors="replace"))
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:300]
        except subprocess.TimeoutExpired:
            cause = f"it took over {_SECONDS_ALLOWED} seconds"
        except FileError as error:
            cause = error.cause
        file.warn(f"{command[0]} {command[1]} failed, so it was read as it stands: {cause.rstrip('.')}")
        return None


def _all_parts(folder: str, parts: dict[str, list[str]]) -> set[str]:
    found: set[str] = set()
    waiting = [folder]
    while waiting:
        new = set(parts.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found
