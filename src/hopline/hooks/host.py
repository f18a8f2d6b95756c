"""What the program that embeds Hopline has registered: verifiers, action handlers and the authorizer."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Set
from typing import TYPE_CHECKING, Any

from hopline.core.batches import NAME
from hopline.core.errors import HoplineError, did_you_mean
from hopline.core.names import fold
from hopline.hooks.verifier_settings import Endpoint

if TYPE_CHECKING:
    from hopline.core.schema import Schema
    from hopline.hooks.action_runner import ActionRequest, Handler
    from hopline.hooks.host_calls import Hosted
    from hopline.hooks.live_values import Cited

Verifier = Callable[["Cited"], Any]
ActionFunction = Callable[["ActionRequest"], Any]


class Host:
    """Each registration replaces a whole mapping, so a call in another thread never sees one change."""

    def __init__(self, endpoints: Mapping[str, Endpoint]) -> None:
        self.verifiers: Mapping[str, Hosted] = {}
        self.handlers: Mapping[str, Handler] = {}
        self.authorizer: Hosted | None = None
        self._looked_for: Set[str] = frozenset()
        for what, endpoint in endpoints.items():
            from hopline.hooks.endpoints import HttpVerifier

            self.add_verifier(what, HttpVerifier(endpoint), endpoint.timeout)

    def add_verifier(self, what: str, verifier: Verifier, timeout: float) -> None:
        self.verifiers = {**self.verifiers, what: _hosted(verifier, timeout)}

    def warn_of_idle_verifiers(self, schema: Schema) -> None:
        """Once for each. It waits for a call, since a verifier may be added before the graph is loaded."""
        added = self.verifiers.keys()
        if not (schema.complete and (new := added - self._looked_for)):
            return
        self._looked_for = added
        known = {*schema.types}
        known.update(
            f"{label}.{name}" for label, kind in schema.labels.items() for name in (NAME, *kind.properties)
        )
        for what in sorted(new - known):
            warnings.warn(
                f"The verifier of {what} has nothing to check: the graph has no such property or relation. "
                f"{did_you_mean(what, known)}",
                stacklevel=1,
            )

    def add_action(
        self, name: str, handler: ActionFunction, prerequisites: Mapping[str, ActionFunction], timeout: float
    ) -> None:
        from hopline.hooks.action_runner import Handler

        if not callable(handler):
            raise HoplineError(f"The handler of {name} is not a function.")
        checks = {what: _hosted(check, timeout) for what, check in prerequisites.items()}
        self.handlers = {**self.handlers, fold(name): Handler(name, handler, checks)}

    def set_authorizer(self, authorizer: ActionFunction | None, timeout: float) -> None:
        self.authorizer = None if authorizer is None else _hosted(authorizer, timeout)


def _hosted(function: Callable[[Any], Any], timeout: float) -> Hosted:
    from hopline.hooks.host_calls import Hosted

    return Hosted(function, timeout)
