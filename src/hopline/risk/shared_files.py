"""Which services a change to a shared file is about. One Compose file may define them all."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hopline.core.errors import FileError
from hopline.core.names import fold
from hopline.core.values import encode
from hopline.files import yaml
from hopline.files.text import TextFile

Names = Mapping[str, Sequence[str]]
"""By id, each unit's own name and then all others that it goes by."""

_ENDINGS = (".yaml", ".yml")
# Adding or removing one of these changes no service unless its own block changes too.
_DECLARED_FOR_LATER_USE = ("volumes", "networks", "secrets", "configs")


class _Edit(NamedTuple):
    keys: tuple[str, ...]
    item: str = ""
    """The text of an item that came or went, where the keys lead to a list."""


def units_edited(before: Path, after: Path, names: Names) -> list[str]:
    """Of the units that share a file, those whose part of it differs.

    It is all of them where a difference lies under no unit's name, or the file isn't YAML.
    """
    old, new = _parts(before), _parts(after)
    if old is None or new is None:
        return list(names)
    own, around = defaultdict(list), defaultdict(list)
    for unit, (name, *others) in names.items():
        own[_plain(name)].append(unit)
        for other in others:
            around[_plain(other)].append(unit)
    edited: set[str] = set()
    for keys, item in _edits(old, new, ()):
        # The outermost name counts: a change to `services.web.depends_on.db` is a change to web.
        under = next(filter(None, (own.get(key) or around.get(key) for key in map(_plain, keys))), None)
        mentioned = [unit for word in _words(item) for unit in own.get(_plain(word), ())]
        edited.update(under or mentioned or names)
    return sorted(edited)


def words_edited(before: Path, after: Path) -> set[str]:
    """The words of each item of a list that came, went or differs, such as an image in a `kustomization.yaml`."""
    return {word for edit in _edits(_parts(before), _parts(after), ()) for word in _words(edit.item)}


def objects_edited(before: Path, after: Path) -> set[str]:
    """The names of the Kubernetes objects in a file that came, went or differ."""
    old, new = _parts(before) or {}, _parts(after) or {}
    return {edit.keys[0] for edit in _edits(old, new, ()) if edit.keys}


def variables_edited(before: Path, after: Path) -> set[str]:
    """The variables of a `.env` file that came, went or differ."""
    old, new = (
        {line.strip() for line in path.read_text("utf-8", errors="replace").splitlines()}
        if path.is_file()
        else set()
        for path in (before, after)
    )
    return {
        line.partition("=")[0].split()[-1]
        for line in old ^ new
        if "=" in line[1:] and not line.startswith("#")
    }


def services_using(variables: set[str], compose_file: Path) -> list[str]:
    """The names of the Compose services whose blocks mention any of the variables."""
    match _parts(compose_file):
        case {"#0": {"services": dict(services)}}:
            return [str(name) for name, block in services.items() if variables & _variables_in(block)]
    return []


def _variables_in(block: Any) -> set[str]:
    return set(re.findall(r"\w+", encode(block)))


def _words(text: str) -> list[str]:
    return re.findall(r"[\w-]+", text.replace("\\n", " "))


def _parts(path: Path) -> dict[str, Any] | None:
    """A YAML file as one mapping, in which each Kubernetes object stands under its name and then its kind."""
    if path.suffix not in _ENDINGS or not path.is_file():
        return None
    try:
        documents = yaml.load_documents(TextFile.of(path, limit=yaml.LARGEST_YAML), lambda repeated_key: None)
    except FileError:
        return None
    parts: dict[str, Any] = defaultdict(dict)
    for place, document in enumerate(documents):
        match document.value:
            case {"kind": str(kind), "metadata": {"name": str(name)} as metadata}:
                parts[name][f"{kind} in {metadata.get('namespace')}"] = encode(document.value)
            case dict(mapping):
                # What an `x-` block holds is compared wherever an anchor brings it in.
                parts[f"#{place}"] = {key: mapping[key] for key in mapping if not str(key).startswith("x-")}
            case other:
                parts[f"#{place}"] = other
    return dict(parts)


def _edits(old: Any, new: Any, keys: tuple[str, ...]) -> Iterator[_Edit]:
    if encode(old) == encode(new):
        return
    if isinstance(old, dict | None) and isinstance(new, dict | None) and (old or new):
        old, new = old or {}, new or {}
        for key in {**old, **new}:
            inner = (*keys, str(key))
            if key in old and key in new:
                yield from _edits(old[key], new[key], inner)
            elif not (2 <= len(inner) <= 3 and inner[1] in _DECLARED_FOR_LATER_USE):
                value = old.get(key, new.get(key))
                yield from _edits([], value, inner) if value and isinstance(value, list) else [_Edit(inner)]
    elif isinstance(old, list) and isinstance(new, list):
        # An item, such as one of Kustomize's patches, says for itself what it is about.
        items = set(map(encode, old)) ^ set(map(encode, new))
        yield from (_Edit(keys, item) for item in items or [""])
    else:
        yield _Edit(keys)


def _plain(name: str) -> str:
    """Helm values write `cart-service` as `cartService`."""
    return fold(name).replace(" ", "")
