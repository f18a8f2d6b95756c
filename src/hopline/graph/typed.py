"""Nodes and edges as the user's own pydantic classes."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Sequence
from typing import Any, ClassVar

from pydantic import BaseModel

from hopline.core.batches import NAME, Edge, End, Node
from hopline.core.errors import HoplineError
from hopline.core.values import storable, to_json

_ENDS = ("source", "target")


class Entity(BaseModel):
    """The base of your own pydantic classes for nodes, which `Graph.upsert` writes.

    The label is the class's name, and the key is its `id`, `key` or `name` field. `label=` and `key=` in the
    class statement set them. A key may be a list of fields.

    Example:
        >>> class Host(hopline.Entity, label="Machine", key="address"):
        ...     address: str
        >>> graph.upsert(Host(address="10.0.0.7")).created
        1
    """

    __label__: ClassVar[str] = ""
    __key__: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(
        cls, *, label: str | None = None, key: str | Sequence[str] = (), **options: Any
    ) -> None:
        super().__init_subclass__(**options)
        cls.__label__ = label or cls.__name__
        cls.__key__ = (key,) if isinstance(key, str) else tuple(key) or cls.__key__

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if missing := [name for name in cls.__key__ if name not in cls.model_fields]:
            raise HoplineError(f"{cls.__name__} has no field '{missing[0]}' to be its key.")


class Relation(BaseModel):
    """The base of your own pydantic classes for edges. Other fields become the edge's properties.

    The type is the class's name in capitals, so `LivesIn` is `LIVES_IN`. `type=` in the class statement sets it.
    Declare the two ends again to narrow their classes.

    Example:
        >>> class Service(hopline.Entity):
        ...     name: str
        >>> class DependsOn(hopline.Relation):
        ...     source: Service
        ...     target: Service
        >>> graph.upsert(DependsOn(source=Service(name="mailer"), target=Service(name="stock"))).edges
        1
    """

    __type__: ClassVar[str] = ""

    source: Entity
    """Where the edge starts: for a dependency, the one that needs the other."""
    target: Entity
    """Where the edge ends."""

    def __init_subclass__(cls, *, type: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.__type__ = type or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).upper()


def key_fields(entity: Entity) -> tuple[str, ...]:
    kind = type(entity)
    fields = kind.__key__ or tuple(name for name in ("id", "key", NAME) if name in kind.model_fields)[:1]
    if not fields:
        raise HoplineError(f"{kind.__name__} has no key. Give it a field called id or name, or set key=.")
    return fields


def end_of(entity: Entity) -> End:
    parts = {name: to_json(storable(getattr(entity, name))) for name in key_fields(entity)}
    if empty := [name for name, part in parts.items() if part is None or not str(part).strip()]:
        raise HoplineError(f"A {type(entity).__name__} has an empty '{empty[0]}', which is its key.")
    texts = list(map(str, parts.values()))
    return End(entity.__label__, texts[0] if len(texts) == 1 else json.dumps(texts, ensure_ascii=False))


def node_of(entity: Entity, end: End, *, defaults: bool, without: Collection[str] = ()) -> Node:
    """Without `defaults`, only the fields that were set, so that a default doesn't overwrite a stored value."""
    return Node(str(end.label), end.key, None, _properties(entity, without, defaults))


def edge_of(relation: Relation, source: End, target: End) -> Edge:
    return Edge(source, relation.__type__, target, _properties(relation, _ENDS, True))


def _properties(item: BaseModel, without: Collection[str], defaults: bool) -> dict[str, Any]:
    untouched = () if defaults else (name for name in type(item).model_fields if not _is_set(item, name))
    fields = item.model_dump(exclude={*without, *untouched}, exclude_none=True)
    for name in fields:
        held = getattr(item, name, None)
        if any(isinstance(each, Entity) for each in (held if isinstance(held, list | tuple) else [held])):
            raise HoplineError(f"{type(item).__name__}.{name} holds an Entity. Link the two with a Relation.")
    return {name: storable(value) for name, value in fields.items()}


def _is_set(item: BaseModel, name: str) -> bool:
    """pydantic notes an assignment, but not a change in place such as `tags.append`."""
    if name in item.model_fields_set:
        return True
    value = getattr(item, name, None)
    if not isinstance(value, list | set | dict | BaseModel):
        return False
    field = type(item).model_fields[name]
    default, again = (
        storable(field.get_default(call_default_factory=True, validated_data=vars(item))) for _ in range(2)
    )
    # A default that is new each time, such as an id, differs without anyone having changed it.
    return bool(default == again and storable(value) != default)
