"""Python functions that packs may name. A pack file can only choose among these, and imports nothing."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.results import Result
from hopline.traversal.view import View

BUNDLED_FOLDER = Path(__file__).with_name("bundled")

Body = TypeVar("Body", bound=Callable[[View, Any], Result])


class Function(NamedTuple):
    run: Callable[[View, Any], Result]
    sentence: Callable[[Result], str] | None


_registered: dict[str, Function] = {}


def pack_function(name: str, *, sentence: Callable[[Result], str] | None = None) -> Callable[[Body], Body]:
    """Register a function, so that a pack's tool can say `function: NAME`. Do it before you connect.

    The function is given the graph as the caller may see it, and the tool's validated arguments. It returns a
    `Result`, with a `total` if its rows are only a page.

    Args:
        name: What the pack calls it.
        sentence: Says the result in words, in place of the tool's `sentence`.

    Example:
        >>> @hopline.pack_function("mine.link_count")
        ... def link_count(view, arguments):
        ...     degrees = view.reader.degrees(view.resolve(arguments.entity).node)
        ...     return hopline.Result(values={"links": sum(degrees.values())})
    """

    def register(run: Body) -> Body:
        _registered[name] = Function(run, sentence)
        return run

    return register


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED_FOLDER.glob("*/pack.yaml"))


def function_called(name: str) -> Function:
    """Those of a bundled pack, `PACK.NAME`, are imported when first wanted."""
    pack = name.partition(".")[0]
    if name not in _registered and pack in bundled_names() and any((BUNDLED_FOLDER / pack).glob("tools*")):
        import_module(f"hopline.packs.bundled.{pack}.tools")
    if name not in _registered:
        others = f" {did_you_mean(name, _registered)}" if _registered else ""
        raise HoplineError(
            f"No function is registered as '{name}'.{others} "
            "A pack imports no code: register yours with hopline.pack_function before you connect."
        )
    return _registered[name]
