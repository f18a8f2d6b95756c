"""What installed packages add to Hopline."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from hopline.core.errors import HoplineError

READERS = "hopline.readers"
PACKS = "hopline.packs"
CONVENTIONS = "hopline.conventions"


def plugin_names(group: str) -> list[str]:
    """The names of a group's entry points. No plugin's code is run."""
    from importlib.metadata import entry_points

    return sorted(entry_points(group=group).names)


def load_plugin(group: str, name: str) -> Any:
    """The object that an entry point names."""
    from importlib.metadata import entry_points

    try:
        return entry_points(group=group)[name].load()
    except Exception as error:
        raise broken_plugin(group, name, f"{type(error).__name__}: {error}") from error


def plugin_file(group: str, name: str) -> Path:
    """The file of a pack or of conventions, whose entry point names its path."""
    path = load_plugin(group, name)
    if not isinstance(path, str | os.PathLike):
        raise broken_plugin(group, name, "it must name the path of a YAML file")
    return Path(path)


def plugin_files(group: str) -> dict[str, Path]:
    """Each file that plugins add to a group, by its entry point's name."""
    return {name: plugin_file(group, name) for name in plugin_names(group)}


def broken_plugin(group: str, name: str, cause: str) -> HoplineError:
    """Going on without a plugin would silently leave its files out of the graph."""
    return HoplineError(
        f"The plugin {name} ({group}) can't be used: {cause}. Repair or uninstall its package."
    )
