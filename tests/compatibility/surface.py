"""Lists the public surface, one promise a line. `python -m tests.compatibility.surface` adds new ones to the record."""

import inspect
import pkgutil
from importlib import import_module
from pathlib import Path

import typer.main
from pydantic import BaseModel

import hopline
from hopline.evaluation.suite import Suite
from hopline.graph.config import Config
from hopline.graph.internals import runtime_of
from hopline.interfaces.cli import build_app
from hopline.interfaces.http import routes
from hopline.packs.pack_file import PackFile
from tests.compatibility.public_objects import MODULES, RETURNED, exported, field_names, methods, models_in

RECORD = Path(__file__).with_name("surface.txt")
_DEMOS = ("ops", "support", "compliance", "accounts", "research")
_YAML_FILES = {"config": Config, "pack": PackFile, "suite": Suite}


def surface():
    commands = _commands(typer.main.get_command(build_app()), "hopline")
    keys = (key for title, model in _YAML_FILES.items() for key in _fields(title, model))
    return {*_python(), *commands, *_tools(), *_routes(), *keys}


def _python():
    importable = {f"{module}.{name}": each for module in MODULES for name, each in exported(module).items()}
    for name, member in (importable | {kind.__name__: kind for kind in RETURNED}).items():
        yield from _member(f"python {name}", member)
        for method_name, method in methods(member).items() if inspect.isclass(member) else ():
            yield from _member(f"python {member.__name__}.{method_name}", method)


def _member(title, member):
    yield title
    if inspect.isclass(member) and issubclass(member, BaseModel):
        yield from _fields(title, member)
    elif inspect.isclass(member):
        yield from (f"{title} {name}" for name in field_names(member))
    elif inspect.isfunction(member):
        parameters = [each for each in inspect.signature(member).parameters.values() if each.name != "self"]
        for position, each in enumerate(parameters):
            place = "keyword" if each.kind is each.KEYWORD_ONLY else position
            yield f"{title} takes {each.name} ({place}, {'required' if each.default is each.empty else 'optional'})"


def _fields(title, model, within=()):
    for name, field in model.model_fields.items():
        yield (entry := f"{title} {field.alias or name}")
        for nested in models_in(field.annotation):
            if nested not in within:
                yield from _fields(entry, nested, (*within, model))


def _commands(command, title):
    yield f"command {title}"
    flags = (flag for each in command.params for flag in (*each.opts, *each.secondary_opts))
    yield from (f"command {title} {flag}" for flag in flags if flag.startswith("-"))
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{title} {name}")


def _tools():
    for demo in _DEMOS:
        for tool in runtime_of(hopline.connect(f"demo:{demo}")).toolbox().permitted():
            yield f"tool {tool.name}"
            for name, field in tool.arguments.model_fields.items():
                need = "required" if field.is_required() else "optional"
                yield f"tool {tool.name} takes {field.alias or name} ({need})"


def _routes():
    for each in pkgutil.iter_modules(routes.__path__):
        for route in import_module(f"{routes.__name__}.{each.name}").router.routes:
            yield from (f"route {method} /v1{route.path}" for method in route.methods)


if __name__ == "__main__":
    recorded = RECORD.read_text().splitlines() if RECORD.exists() else []
    RECORD.write_text("".join(f"{line}\n" for line in sorted({*recorded, *surface()})))
