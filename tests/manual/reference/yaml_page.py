"""The keys of a YAML file, from the pydantic model that checks it."""

import json
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel

from tests.compatibility.public_objects import models_in
from tests.manual.reference.docstrings import Docstring, field_docstring
from tests.manual.reference.markdown import anchor, code, table

_KINDS = {
    str: "text",
    Path: "path",
    int: "whole number",
    float: "number",
    bool: "true or false",
    Any: "any value",
}
_HEADINGS = ["Key", "Takes", "Default", "Meaning"]


def yaml_page(title, model):
    """A table of the top keys, then a section for each key that holds a mapping of its own."""
    headings = {}
    waiting = list(_nested(model, ""))
    while waiting:
        path, nested = waiting.pop(0)
        if nested not in headings:
            headings[nested] = path
            waiting[:0] = _nested(nested, f"{path}.")
    blocks = [f"# {title}", Docstring.of(model).prose, keys_table(model, model.model_fields, headings)]
    for nested, path in headings.items():
        parent = nested.__base__ if nested.__base__ in headings else None
        own = [name for name in nested.model_fields if not (parent and name in parent.model_fields)]
        inherited = (
            parent and f"It has the keys of [{headings[parent]}](#{anchor(headings[parent])}), and these:"
        )
        blocks += [f"## {path}", inherited, keys_table(nested, own, headings)]
    return blocks


def keys_table(model, names, headings=None):
    fields = {name: model.model_fields[name] for name in names}
    return table(
        _HEADINGS,
        (
            [
                code(field.alias or name),
                _takes(field.annotation, headings or {}),
                _default(field),
                field.description or field_docstring(model, name),
            ]
            for name, field in fields.items()
        ),
    )


def _nested(model, prefix):
    return [
        (prefix + (field.alias or name), nested)
        for name, field in model.model_fields.items()
        for nested in models_in(field.annotation)
    ]


def _takes(annotation, headings):
    origin, parts = get_origin(annotation), [each for each in get_args(annotation) if each is not NoneType]
    if origin is Annotated:
        return _takes(parts[0], headings)
    if origin is Literal:
        return ", ".join(map(code, parts))
    if origin in (list, tuple):
        return f"list of {_takes(parts[0], headings)}"
    if origin is dict:
        return "mapping" if parts[1] is Any else f"mapping to {_takes(parts[1], headings)}"
    if parts:
        return " or ".join(dict.fromkeys(_takes(each, headings) for each in parts))
    if annotation in headings:
        return f"[these keys](#{anchor(headings[annotation])})"
    return _KINDS.get(annotation, "mapping")


def _default(field):
    if field.is_required():
        return "required"
    default = field.get_default(call_default_factory=True)
    if isinstance(default, BaseModel) or default in (None, "", (), [], {}):
        return ""
    return code(default if isinstance(default, str) else json.dumps(default))
