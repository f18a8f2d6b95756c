"""Health, the kept versions, and the audit log."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from hopline.audit.log_search import search
from hopline.interfaces.http.problems import documented
from hopline.interfaces.http.routes import Admitted, reply
from hopline.tools.toolbox import Toolbox

router = APIRouter()


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    principal: str | None
    tenant: str
    graph_version: int
    loaded_at: str | None


class KeptVersion(BaseModel):
    version: int
    written_at: datetime


class KeptVersions(BaseModel):
    versions: list[KeptVersion]


class AuditLines(BaseModel):
    entries: list[dict[str, Any]]


@router.get("/health", response_model=Health, tags=["graph"])
async def health(requester: Admitted) -> Response:
    """Reads your tenant's graph, and says who you are."""

    def read(toolbox: Toolbox) -> Health:
        view, caller = toolbox.view(), toolbox.caller
        return Health(
            principal=caller.name,
            tenant=caller.tenant,
            graph_version=view.reader.version,
            loaded_at=view.loaded_at,
        )

    return await reply(requester, read)


@router.get("/versions", response_model=KeptVersions, responses=documented(403, 409), tags=["graph"])
async def versions(requester: Admitted) -> Response:
    """The versions that are kept, oldest first. Add `?as_of=` and one of them to any route that reads."""

    def read(toolbox: Toolbox) -> KeptVersions:
        kept = toolbox.versions()
        return KeptVersions(versions=[KeptVersion(version=number, written_at=at) for number, at in kept])

    return await reply(requester, read)


@router.get("/audit", response_model=AuditLines, tags=["audit"])
async def audit(
    requester: Admitted,
    run: str | None = None,
    tool: str | None = None,
    entity: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1_000)] = 100,
) -> Response:
    """The latest lines of the audit log, oldest first. A principal gets their own, and the owner the tenant's."""

    def read(toolbox: Toolbox) -> AuditLines:
        wanted = {"tenant": toolbox.caller.tenant, "run": run, "tool": tool}
        return AuditLines(
            entries=search(toolbox.trail.log, toolbox.caller, wanted, entity=entity, last=limit)
        )

    return await reply(requester, read)
