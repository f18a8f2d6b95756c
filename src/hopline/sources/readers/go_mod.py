"""go.mod. It lists every module of a build, but not which one pulls in an indirect one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from hopline.sources.file import File
from hopline.sources.packages.lock_file import Lock, lock_format
from hopline.sources.vocabulary import OR_LATER


class _Directive(NamedTuple):
    verb: str
    words: list[str]
    comment: str
    line: int


def read(file: File) -> Lock:
    lock, directives = Lock(file, "golang"), list(_directives(file))
    module = next((one for one in directives if one.verb == "module" and one.words), None)
    if module is None:
        raise file.error("It has no module line.")
    root = lock.project(module.words[0], None, ".", module.line, covers="*.go")
    replacements = dict(_replacement(file, one) for one in directives if one.verb == "replace")
    for one in directives:
        if one.verb == "require":
            if len(one.words) != 2:
                raise file.error("A requirement must be a module and its version.", one.line)
            name, version = one.words
            used = replacements.get((name, version)) or replacements.get((name,)) or one.words
            # What is replaced by a folder has no version.
            target = lock.package(used[0], used[1]) if len(used) == 2 else lock.package(name, None)
            lock.need(
                root, target, one.line, via="indirect" if re.match(r"indirect\b", one.comment) else None
            )
    # It is the oldest Go that builds the module. A toolchain, unless it is `default`, comes before the language.
    asked = [one for verb in ("toolchain", "go") for one in directives if one.verb == verb]
    for one in [one for one in asked if re.match(r"(go)?\d", "".join(one.words))][:1]:
        lock.need(root, lock.package("stdlib", one.words[0].removeprefix("go")), one.line, via=OR_LATER)
    return lock


def _replacement(file: File, directive: _Directive) -> tuple[tuple[str, ...], list[str]]:
    if "=>" not in directive.words[1:-1]:
        raise file.error("A replacement must be a module, => and what takes its place.", directive.line)
    arrow = directive.words.index("=>")
    return tuple(directive.words[:arrow]), directive.words[arrow + 1 :]


def _directives(file: File) -> Iterator[_Directive]:
    block, opened = None, 0
    for number, line in enumerate(file.text.read().split("\n"), 1):
        code, _, comment = line.partition("//")
        words = [word.strip('"`') for word in re.findall(r'"[^"]*"|[()]|[^\s()]+', code)]
        if words == [")"]:
            block = None
        elif words[1:] == ["("]:
            block, opened = words[0], number
        elif words and words[1:] != ["(", ")"]:
            yield _Directive(block or words.pop(0), words, comment.strip(), number)
    if block:
        raise file.error(f"This {block} block is never closed.", opened)


FORMATS = (lock_format("go-mod", r"(?m)^module \S+\s+^go \d", read, suffixes=(".mod",)),)
