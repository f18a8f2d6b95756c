"""Who a request is from, and the graph that it asks."""

from __future__ import annotations

import logging
from dataclasses import dataclass

from hopline.core.errors import HoplineError
from hopline.core.history import NoHistory
from hopline.core.policy import Caller, Principal
from hopline.graph.runtime import GraphRuntime
from hopline.tools.toolbox import Toolbox

_log = logging.getLogger("hopline")


@dataclass(frozen=True, eq=False)
class Requester:
    """A principal or tenant that is None is the one that the graph was opened with."""

    runtime: GraphRuntime
    principal: str | Principal | None = None
    tenant: str | None = None
    holder: str | None = None
    """The name of the token, or of the person who signed in."""
    as_of: str | None = None
    """A version, a time or how long ago, for a request about the past."""

    @property
    def caller(self) -> Caller:
        return self.runtime.caller(self.principal, self.tenant)

    def toolbox(self) -> Toolbox:
        """It may open the store, so it blocks."""
        toolbox = self.runtime.toolbox(self.principal, self.tenant, self.holder)
        return toolbox if self.as_of is None else toolbox.as_of(self.as_of)

    def explain(self, error: HoplineError) -> str:
        """Logs a failure, and words it for this caller. It may name a path or a host, which only the owner sees."""
        if isinstance(error, NoHistory):
            return str(error)
        _log.error("%s", error)
        if self.caller.principal is None:
            return str(error)
        return "The graph or the model can't be used just now. The cause is in the server's log."
