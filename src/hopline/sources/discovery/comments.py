"""Tells a source file's comments and string literals from its code, roughly, in any common language."""

from __future__ import annotations

import posixpath
import re

_DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_QUOTED = _DOUBLE_QUOTED + r"|'(?:[^'\\\n]|\\.)*+'"
_BLOCK = r"/\*[\s\S]*?(?:\*/|\Z)"
_DOCSTRING = r"""(?:\"\"\"[\s\S]*?(?:\"\"\"|\Z)|'''[\s\S]*?(?:'''|\Z))"""
_OUTSIDE_SCRIPTS = r"(?:\A\s*<(?!script)|</script>)[\s\S]*?(?:<script[^>]*>|\Z)"

SLASHES = re.compile(rf"(?P<literal>{_QUOTED}|`[^`]{{0,2000}}+`)|//.*|{_BLOCK}")
HASHES = re.compile(rf"{_DOCSTRING}|(?P<literal>{_QUOTED})|#.*")
BOTH = re.compile(rf"(?P<literal>{_QUOTED})|//.*|#.*|{_BLOCK}")
MARKUP = re.compile(r"<!--[\s\S]*?(?:-->|\Z)|(?P<literal>(?!))")

_LANGUAGES = {
    SLASHES: "java kt scala sc groovy cs fs go rs js jsx mjs cjs ts tsx mts vue svelte astro c cc cpp h hpp m mm swift "
    "dart d zig v gleam bal razor cshtml jsp",
    HASHES: "py rb ex exs pl pm r cr jl nim tcl ps1 coffee",
    BOTH: "php",
    re.compile(rf"{_OUTSIDE_SCRIPTS}|{SLASHES.pattern}"): "html",
    re.compile(rf"(?P<literal>{_QUOTED})|--.*"): "lua hs elm purs adb",
    re.compile(rf"(?P<literal>{_DOUBLE_QUOTED})|[;%].*"): "clj cljs lisp scm rkt erl",
    re.compile(rf"(?P<literal>{_DOUBLE_QUOTED})|\(\*[\s\S]*?(?:\*\)|\Z)"): "ml",
    re.compile(rf"(?P<literal>{_DOUBLE_QUOTED})|'.*"): "vb",
}
_BY_SUFFIX = {f".{suffix}": tokens for tokens, suffixes in _LANGUAGES.items() for suffix in suffixes.split()}


def tokens_for(path: str) -> re.Pattern[str] | None:
    """What matches the comments and the literals of a source file, or None if it is no source code."""
    return _BY_SUFFIX.get(posixpath.splitext(path)[1])


def without_comments(text: str, tokens: re.Pattern[str]) -> str:
    """The text, with every line where it was."""
    return tokens.sub(lambda match: match["literal"] or "\n" * match[0].count("\n"), text)
