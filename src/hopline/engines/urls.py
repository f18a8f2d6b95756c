"""Opens the engine that a URL names."""

from __future__ import annotations

from collections.abc import Callable

from hopline.core.errors import HoplineError
from hopline.engines.protocol import Engine
from hopline.engines.settings import EngineSettings


def engine_opener(url: str, writable: bool, settings: EngineSettings) -> Callable[[str], Engine]:
    """A function from a tenant's name to its engine."""
    raise HoplineError(f"No engine is known for {url.partition('://')[0]}:// addresses.")
