"""Files that look like manifests, and are only what Helm or Kustomize makes manifests from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from hopline.core.errors import FileError
from hopline.sources.file import File

_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")


def manifests(files: Sequence[File]) -> Iterator[File]:
    """Without the templates and patches that a folder held. A patch is part of an object, often misnamed."""
    by_folder = {folder: file for file in files for folder in _folders(file)}
    patches = {path for folder, file in by_folder.items() for path in _patches(folder, file)}
    for file in files:
        if file.named:
            yield file
        elif file.path in patches:
            file.skip_as_empty("a Kustomize patch. Load the output of kubectl kustomize")
        elif file.is_template and any(map(_is_templates_of_a_chart, _folders(file))):
            file.skip_as_empty("a template. Load the output of helm template")
        else:
            yield file


def _folders(file: File) -> list[Path]:
    return [folder for folder in file.path.parents if folder.is_relative_to(file.root)]


def _is_templates_of_a_chart(folder: Path) -> bool:
    return folder.name == "templates" and (folder.parent / "Chart.yaml").is_file()


def _patches(folder: Path, near: File) -> Iterator[Path]:
    for file in filter(None, (near.beside(folder / name) for name in _KUSTOMIZATIONS)):
        try:
            settings = file.yaml[0].value if file.exists and file.yaml else None
        except FileError:
            continue
        keys = ("patches", "patchesStrategicMerge")
        for entries in map(settings.get, keys) if isinstance(settings, dict) else ():
            for entry in entries if isinstance(entries, list) else ():
                path = entry.get("path") if isinstance(entry, dict) else entry
                if isinstance(path, str) and (patch := file.beside(path)):
                    yield patch.path
