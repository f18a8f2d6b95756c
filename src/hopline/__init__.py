"""Answers questions about how things connect, with the hops that prove each answer.

The names here, and those in the docs, are public. Each is imported when first used, to keep start-up short.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hopline.core.errors import HoplineError as HoplineError
    from hopline.core.policy import Principal as Principal
    from hopline.core.results import Answer as Answer
    from hopline.core.results import Result as Result
    from hopline.cypher import check_cypher as check_cypher
    from hopline.graph.graph import Graph as Graph
    from hopline.graph.graph import connect as connect
    from hopline.graph.typed import Entity as Entity
    from hopline.graph.typed import Relation as Relation
    from hopline.hooks.action_runner import ActionRequest as ActionRequest
    from hopline.hooks.live_values import Cited as Cited
    from hopline.packs import pack_function as pack_function

_HOMES = {
    "ActionRequest": "hooks.action_runner",
    "Answer": "core.results",
    "Cited": "hooks.live_values",
    "Entity": "graph.typed",
    "Graph": "graph.graph",
    "HoplineError": "core.errors",
    "Principal": "core.policy",
    "Relation": "graph.typed",
    "Result": "core.results",
    "check_cypher": "cypher",
    "connect": "graph.graph",
    "pack_function": "packs",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hopline' has no attribute '{name}'")
    try:
        return getattr(import_module(f"hopline.{_HOMES[name]}"), name)
    except ImportError as error:
        from hopline.core.errors import cure_for

        error.add_note(cure_for(error))
        raise


def __dir__() -> list[str]:
    return __all__
