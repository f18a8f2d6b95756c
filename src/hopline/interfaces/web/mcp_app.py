"""The page's drawing as an MCP App. A client runs one document that may fetch nothing, so all is put inline."""

from __future__ import annotations

import json
import posixpath
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

STATIC_FOLDER = Path(__file__).with_name("static")

_ENTRY = "mcp-app/app.js"
_STYLES = ("base", "parts", "answer", "drawing", "evidence", "history", "mcp-app")
# The only two forms of these statements that the page's modules use.
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(.+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async function|function|class|const) (\w+))", re.MULTILINE)


@cache
def app_document() -> str:
    """The HTML of the app. It holds no data: the client hands it each result."""
    styles = "\n".join(_read(f"styles/{name}.css") for name in _STYLES)
    modules: dict[str, str] = {}
    _gather(_ENTRY, modules)
    script = "\n".join(["const modules = {};", *modules.values()])
    return (
        f'<!doctype html>\n<html lang="en" data-version="{version("hopline")}"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><title>Hopline</title>'
        f'<style>{styles}</style></head><body><main></main><script type="module">{script}</script></body></html>'
    )


def _gather(path: str, modules: dict[str, str]) -> None:
    """Adds a module after those that it imports, as a function that returns its exports."""

    def inline_import(statement: re.Match[str]) -> str:
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), statement[2]))
        if imported not in modules:
            _gather(imported, modules)
        return f"const {statement[1]} = modules[{json.dumps(imported)}];"

    source = _IMPORT.sub(inline_import, _read(path))
    exports, body = ", ".join(_EXPORT.findall(source)), _EXPORT.sub("", source)
    modules[path] = f"modules[{json.dumps(path)}] = (() => {{\n{body}\nreturn {{ {exports} }};\n}})();"


def _read(path: str) -> str:
    return (STATIC_FOLDER / path).read_text(encoding="utf-8")
