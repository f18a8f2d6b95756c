"""Lists the public surface, one promise a line. `python -m tests.compatibility.surface` adds new ones to the record."""

import inspect
from importlib import import_module
from pathlib import Path
from typing import get_args

import typer.main
from pydantic import BaseModel

import hopline
from hopline.graph.config import Config
from hopline.interfaces.cli import build_app
from hopline.interfaces.http import app

RECORD = Path(__file__).with_name("surface.txt")
_MODULES = ("hopline", "hopline.evaluation", "hopline.langchain", "hopline.pydantic_ai")
_DEMOS = ("ops", "support", "compliance", "accounts", "research")


def surface():
    commands = _commands(typer.main.get_command(build_app()), "hopline")
    return {*_python(), *commands, *_tools(), *_routes(), *_fields("config", Config)}


def _python():
    for module in map(import_module, _MODULES):
        for name in module.__all__:
            yield from _member(f"python {module.__name__}.{name}", getattr(module, name))
    graph = hopline.connect("demo:ops")
    for owner in (graph, graph.review(), graph.conversation()):
        for name, method in inspect.getmembers(type(owner), inspect.isfunction):
            if not name.startswith("_"):
                yield from _member(f"python {type(owner).__name__}.{name}", method)


def _member(title, member):
    yield title
    if isinstance(member, type) and issubclass(member, BaseModel):
        yield from _fields(title, member)
    elif inspect.isfunction(member):
        parameters = [each for each in inspect.signature(member).parameters.values() if each.name != "self"]
        for position, each in enumerate(parameters):
            place = "keyword" if each.kind is each.KEYWORD_ONLY else position
            yield f"{title} takes {each.name} ({place}, {'required' if each.default is each.empty else 'optional'})"


def _fields(title, model, within=()):
    for name, field in model.model_fields.items():
        yield (entry := f"{title} {field.alias or name}")
        for nested in _models_in(field.annotation):
            if nested not in within:
                yield from _fields(entry, nested, (*within, model))


def _models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from _models_in(part)


def _commands(command, title):
    yield f"command {title}"
    yield from (
        f"command {title} {flag}" for each in command.params for flag in each.opts if flag.startswith("-")
    )
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{title} {name}")


def _tools():
    for demo in _DEMOS:
        for tool in hopline.connect(f"demo:{demo}").toolbox().permitted():
            yield f"tool {tool.name}"
            for name, field in tool.arguments.model_fields.items():
                need = "required" if field.is_required() else "optional"
                yield f"tool {tool.name} takes {field.alias or name} ({need})"


def _routes():
    routes = [
        route
        for module in (app.tools, app.asking, app.proposals, app.status)
        for route in module.router.routes
    ]
    return [f"route {method} /v1{route.path}" for route in routes for method in route.methods]


if __name__ == "__main__":
    recorded = RECORD.read_text().splitlines() if RECORD.exists() else []
    RECORD.write_text("".join(f"{line}\n" for line in sorted({*recorded, *surface()})))
