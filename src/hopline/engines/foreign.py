"""A graph that another program made: which properties name and identify its nodes, and whose its facts are."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from hopline.core.batches import DEFAULT_LABEL, NAME
from hopline.core.names import fold
from hopline.core.records import SOURCE_KIND, Record
from hopline.core.schema import Kind, Schema
from hopline.engines.engine_settings import LabelSettings

THEIRS = 0
"""The source number of what the other program asserts."""

_NAMES = ("name", "title", "displayname", "fullname", "label", "caption")
_KEYS = ("id", "key", "uuid", "uid", "uri")
_LONGEST_NAME = 200
# Labels that libraries put on every node, and that say nothing of what it is.
_GENERIC_LABELS = frozenset({DEFAULT_LABEL, "Node", "Resource", "Base", "Thing"})


class Profile(NamedTuple):
    """One property of text or whole numbers, over the nodes of a label or a sample of them."""

    is_text: bool
    distinct: int
    longest: int


class Naming(NamedTuple):
    """A node with no name goes by its key, and one with no key by the engine's number for it."""

    name: str | None = None
    key: str | None = None


class Caption(NamedTuple):
    """What stands behind the `name` that the tools give every node of a label."""

    property: str | None
    stored_name: Kind | None
    """The kind of the label's own `name` property, if it has one."""


def as_stored(schema: Schema, captions: Mapping[str, Caption]) -> Schema:
    """The schema with `name` only where the other program has such a property."""
    labels = dict(schema.labels)
    for label in captions.keys() & labels.keys():
        (caption, kind), shape = captions[label], labels[label]
        properties = {**shape.properties, NAME: kind}
        stored = {name: each for name, each in properties.items() if each}
        labels[label] = replace(shape, properties=stored, caption=caption)
    return replace(schema, labels=labels)


def naming_of(
    label: str,
    count: int,
    profiles: Mapping[str, Profile],
    settings: Mapping[str, LabelSettings],
    hidden: Collection[str],
) -> Naming:
    """Every row shows a name and a key, so a hidden property is never either, even if the settings say so."""
    usable = {name: profile for name, profile in sorted(profiles.items()) if name not in hidden}
    given = settings.get(label, LabelSettings())
    name = given.name if given.name and given.name not in hidden else _name(label, count, usable)
    if given.key and given.key not in hidden:
        return Naming(name, given.key)
    unique = [each for each, profile in usable.items() if profile.distinct == count]
    return Naming(name, _first_of(label, _KEYS, unique) or (name if name in unique else None))


def _name(label: str, count: int, profiles: Mapping[str, Profile]) -> str | None:
    texts = [name for name, profile in profiles.items() if profile.is_text]
    if usual := _first_of(label, _NAMES, texts):
        return usual
    short = [name for name in texts if profiles[name].longest <= _LONGEST_NAME]
    # A status or a country is shared by many nodes, and so names none of them.
    telling = [name for name in short if 2 * profiles[name].distinct > count]

    def merit(name: str) -> tuple[bool, bool, int, int]:
        is_a_key = _first_of(label, _KEYS, [name]) is not None or fold(name).endswith(" id")
        return (
            _squashed(name).endswith(_NAMES),
            not is_a_key,
            profiles[name].distinct,
            -profiles[name].longest,
        )

    return max(telling, key=merit, default=None)


def _first_of(label: str, words: Sequence[str], names: Iterable[str]) -> str | None:
    """The property that is called by the earliest word, alone or after the label, as `order_id` is."""
    spelt = {_squashed(name): name for name in names}
    wanted = (prefix + word for word in words for prefix in ("", _squashed(label)))
    return next((spelt[each] for each in wanted if each in spelt), None)


def _squashed(name: str) -> str:
    return fold(name).replace(" ", "")


def main_label(labels: Sequence[str], preferred: Iterable[str]) -> str:
    """The one label that a node is shown with. It depends on no other node, so ids stay the same."""
    if len(labels) < 2:
        return labels[0] if labels else DEFAULT_LABEL
    chosen = next((label for label in preferred if label in labels), None)
    return chosen or min(labels, key=lambda label: (label.startswith("_"), label in _GENERIC_LABELS, label))


def foreign_source(name: str) -> Record:
    """Stands for the other program in an export."""
    body = {
        "number": THEIRS,
        "format": "graph",
        "details": {},
        "loaded_at": datetime.now(UTC),
        "unlabelled": False,
    }
    return Record(SOURCE_KIND, name, body, revision=1)
