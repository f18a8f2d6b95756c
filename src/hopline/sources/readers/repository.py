"""The formats that describe a repository: its folder, Compose, Kubernetes and its history."""

from __future__ import annotations

import re

from hopline.core.batches import Source
from hopline.sources.discovery.compose_shape import is_compose
from hopline.sources.file import File
from hopline.sources.format import Format, Mapping
from hopline.sources.paths_to_files import Folder
from hopline.sources.readers import git


def _discover(files: list[File]) -> list[Source]:
    from hopline.sources.discovery.run import discover

    return discover(files)


def _is_kubernetes(document: Mapping, file: File) -> bool:
    return "apiVersion" in document and "kind" in document and bool(document.keys() & {"metadata", "items"})


def _is_history(file: File) -> bool:
    return file.path.name == ".git" or bool(re.match(r"\s*commit [0-9a-f]{7,64}\b", file.head))


FORMATS = (
    Format(
        "repository",
        read_together=_discover,
        is_file=lambda file: isinstance(file, Folder),
        pack="ops",
        joins_by_name=True,
    ),
    Format(
        "kubernetes",
        title="Kubernetes",
        read_together=_discover,
        is_document=_is_kubernetes,
        marker="^apiVersion:",
        pack="ops",
        joins_by_name=True,
    ),
    Format(
        "compose",
        title="Compose",
        read_together=_discover,
        is_document=is_compose,
        marker="^services:",
        priority=-2,
        pack="ops",
        whole=True,
        joins_by_name=True,
    ),
    # Last, so that it can match folders to the services that the others declare.
    Format(
        "git",
        title="git logs",
        read=git.read,
        is_file=_is_history,
        priority=-100,
        pack="ops",
        joins_by_name=True,
    ),
)
