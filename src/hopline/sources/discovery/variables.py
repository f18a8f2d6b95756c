"""Compose's variables, which come from files like `.env`. The process's own environment is never read."""

from __future__ import annotations

import re
from collections.abc import Mapping

from hopline.files.text import MEGABYTE, TextFile
from hopline.sources.discovery.findings import Place, Setting
from hopline.sources.file import File

_VARIABLE = re.compile(r"\$(?:(\$)|(\w+)|\{(\w+)(?::?([-+?])((?:[^{}]|\{[^{}]*\})*))?\})")
_ASSIGNMENT = re.compile(r"""\s*(?:export\s+)?([\w.-]+)\s*=\s*(?:"(.*?)"|'(.*?)'|(\S*(?: +[^#\s]\S*)*))""")
_LONGEST_VALUE = 65_536


def interpolate(text: str, variables: Mapping[str, str], keep_unset: bool = False) -> str:
    """The text with its variables filled in. One that isn't set is empty, or else stays as it is written."""

    def value(match: re.Match[str]) -> str:
        dollar, bare, braced, operator, word = match.groups()
        found = variables.get(bare or braced, "")
        if operator == ("+" if found else "-"):
            return interpolate(word, variables, keep_unset)
        return dollar or ("" if operator == "+" else found or (match[0] if keep_unset else ""))

    return _VARIABLE.sub(value, text)[:_LONGEST_VALUE]


def read_variables(file: File | None, known: Mapping[str, str]) -> list[Setting]:
    """The variables of a file like `.env`, if there is one."""
    if file is None or not file.exists:
        return []
    found, scope = [], dict(known)
    for number, line in enumerate(TextFile.of(file.path, limit=MEGABYTE).read().split("\n"), 1):
        if match := _ASSIGNMENT.match(line):
            name, double, single, bare = match.groups()
            scope[name] = single or interpolate(double or bare or "", scope)
            found.append(Setting(name, scope[name], Place(file.path.as_posix(), number)))
    return found
