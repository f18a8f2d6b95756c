"""Finds every format: each module in `readers` or `tables` that has `FORMATS`, and each plugin's."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from hopline.files.entry_points import READERS, broken_plugin, load_plugin, plugin_names
from hopline.sources import readers, tables
from hopline.sources.format import Format


@cache
def known_formats() -> dict[str, Format]:
    """By name, in the order in which they are asked. A plugin goes before a built-in one of its priority."""
    built_in = {one.name: one for one in _built_in()}
    added: dict[str, Format] = {}
    for name in plugin_names(READERS):
        one = load_plugin(READERS, name)
        if not isinstance(one, Format):
            raise broken_plugin(READERS, name, "it must name a hopline.plugins.Format")
        if one.name in built_in or one.name in added:
            raise broken_plugin(READERS, name, f"there is already a format called {one.name}")
        added[one.name] = one
    ordered = sorted([*added.values(), *built_in.values()], key=lambda one: -one.priority)
    return {one.name: one for one in ordered}


def _built_in() -> Iterator[Format]:
    for package in (readers, tables):
        for module in pkgutil.iter_modules(package.__path__):
            yield from getattr(import_module(f"{package.__name__}.{module.name}"), "FORMATS", ())
