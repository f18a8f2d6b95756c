"""The Python API, from its signatures and docstrings."""

import inspect
import re

from pydantic import BaseModel

from tests.compatibility.public_objects import MODULES, RETURNED, exported, field_names, methods, models_in
from tests.manual.reference.docstrings import Docstring, field_docstring
from tests.manual.reference.markdown import UNDESCRIBED, code, link_to_heading, table

# The configuration's page has these classes' fields.
_KEYS_ELSEWHERE = {"Principal": "configuration.md#principals"}
_MADE_BY_THE_USER = ("GraphMiddleware",)
_FIRST = ("connect", "Graph", "Result", "Answer")


def python_page():
    groups = public_groups()
    return [
        "# Python API",
        "In the examples, `hopline` is imported, and `graph` is a new store into which\n"
        "[`examples/estate`](../../examples/estate) was loaded. `file` is that folder's `compose.yaml`,\n"
        "as a reader is given it. Results, answers and reports are pydantic models:\n"
        '`model_dump(mode="json")` gives what the command prints with `--json`.',
        table(
            ["In", "Names"],
            ([title, ", ".join(map(link_to_heading, named))] for title, named in groups.items()),
        ),
        *(block for title, named in groups.items() for block in _group(title, named)),
    ]


def public_groups():
    """Every public function and class by name, under the title of its part of the page."""
    groups = {f"Module {code(module)}": _main_ones_first(exported(module)) for module in MODULES}
    importable = [each for named in groups.values() for each in named.values()]
    held = [model for each in (*importable, *RETURNED) for model in _with_models_inside(each)]
    groups["What methods return"] = {each.__name__: each for each in held if each not in importable}
    return groups


def _main_ones_first(named):
    return {name: named[name] for name in (*_FIRST, *named) if name in named}


def _with_models_inside(member):
    yield member
    if inspect.isclass(member) and issubclass(member, BaseModel) and member.__name__ not in _KEYS_ELSEWHERE:
        for field in member.model_fields.values():
            for model in models_in(field.annotation):
                yield from _with_models_inside(model)


def _group(title, named):
    yield f"## {title}"
    for name, member in named.items():
        yield f"### {name}"
        yield from _class(member) if inspect.isclass(member) else _function(name, member)


def _class(kind):
    name, docstring = kind.__name__, Docstring.of(kind)
    if name in _MADE_BY_THE_USER:
        yield from _function(name, kind)
        return
    yield docstring.prose or UNDESCRIBED
    if name in _KEYS_ELSEWHERE:
        yield f"Its fields are the keys of [a principal in the configuration]({_KEYS_ELSEWHERE[name]})."
    else:
        yield table(
            ["Field", "Meaning"], ([code(each), field_docstring(kind, each)] for each in field_names(kind))
        )
    yield _example(docstring)
    for method, member in methods(kind).items():
        yield f"#### {name}.{method}"
        yield from _function(method, member) if inspect.isfunction(member) else [Docstring.of(member).prose]


def _function(name, function):
    docstring = Docstring.of(function)
    signature = inspect.signature(function)
    parameters = [each for each in signature.parameters.values() if each.name != "self"]
    yield f"```text\n{_call(name, function, parameters, signature.return_annotation)}\n```"
    yield docstring.prose or UNDESCRIBED
    yield table(["Parameter", "Meaning"], ([code(each), text] for each, text in docstring.arguments.items()))
    yield _example(docstring)


def _call(name, function, parameters, returned):
    """The signature without its parameters' types, which are mostly aliases that a reader can't look up."""
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    is_telling = isinstance(returned, str) and returned != "None"
    prefix = "await " if inspect.iscoroutinefunction(function) else ""
    return f"{prefix}{name}{bare}{f' -> {returned}' if is_telling else ''}"


def _example(docstring):
    shown = re.sub(r" +# doctest: .*", "", docstring.example)
    return shown and f"```pycon\n{shown}\n```"
