"""Reads docstrings in Google's style, and those that stand under a class's fields."""

import ast
import inspect
import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from tests.manual.reference.markdown import UNDESCRIBED

_SECTION = re.compile(r"^(Args|Example):\n((?:(?: .*)?\n)*)", re.MULTILINE)
_ARGUMENT = re.compile(r"^(\w+): (.*(?:\n .*)*)", re.MULTILINE)


class Docstring(NamedTuple):
    prose: str
    arguments: dict[str, str]
    example: str

    @classmethod
    def of(cls, documented):
        text = inspect.cleandoc(documented.__doc__ or "") + "\n"
        sections = {title: dedent(body).strip() for title, body in _SECTION.findall(text)}
        arguments = dict(_ARGUMENT.findall(sections.get("Args", "")))
        return cls(_SECTION.sub("", text).strip(), arguments, sections.get("Example", ""))


def field_docstring(kind, name, otherwise=UNDESCRIBED):
    """What stands under the field, in the class or in one that it inherits from."""
    found = (
        _field_docstrings(each).get(name) for each in kind.__mro__ if each.__module__.startswith("hopline.")
    )
    return next(filter(None, found), otherwise)


@cache
def _field_docstrings(kind):
    # A pack's arguments are classes that no source file defines.
    source = _classes_in(inspect.getfile(kind)).get(kind.__name__)
    return {
        field.target.id: under.value.value
        for field, under in pairwise(source.body if source else ())
        if isinstance(field, ast.AnnAssign)
        and isinstance(under, ast.Expr)
        and isinstance(under.value, ast.Constant)
    }


@cache
def _classes_in(path):
    return {
        each.name: each for each in ast.parse(Path(path).read_text()).body if isinstance(each, ast.ClassDef)
    }
