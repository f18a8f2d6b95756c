"""Runs an action through the host's handler. The graph can add a prerequisite, but can never give permission."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from hopline.core.arrays import distinct, numbers
from hopline.core.errors import Refusal
from hopline.core.names import NodeRef, fold
from hopline.core.policy import Principal
from hopline.core.values import shown
from hopline.engines.reader import Move
from hopline.hooks.host_calls import Hosted, Reply, called
from hopline.knowledge.action_runs import ActionRun
from hopline.knowledge.kinds import ACTION, REQUIRES
from hopline.knowledge.record_models import digest, new_id, until_settled
from hopline.traversal.view import ResolvedEntity, View, unfiltered_records


@dataclass(frozen=True)
class ActionRequest:
    """What the authorizer, the prerequisites and the handler are each given.

    Example:
        >>> graph.set_authorizer(lambda request: request.parameters["replicas"] <= 5)
        >>> graph.add_action("scale", lambda request: f"{request.target} has {request.parameters['replicas']}.")
        >>> graph.call("run_action", action="scale", target="stock", parameters={"replicas": 3}).values["output"]
        'Service:stock has 3.'
    """

    action: str
    """The action's name."""
    target: str | None
    """The id of the entity to act on."""
    parameters: Mapping[str, Any]
    """What the caller passed with it."""
    tenant: str
    """The caller's tenant."""
    principal: Principal | None
    """Who asks. None is the store's owner."""


@dataclass(frozen=True)
class Handler:
    name: str
    function: Callable[[ActionRequest], Any]
    prerequisites: Mapping[str, Hosted] = field(default_factory=dict)


def run_action(
    view: View,
    handlers: Mapping[str, Handler],
    authorizer: Hosted | None,
    asked: tuple[str, str | None, Mapping[str, Any]],
    key: str | None,
) -> ActionRun:
    """`asked` is the action, the target and the parameters."""
    if authorizer is None:
        raise Refusal("No action can run here: the host has registered no authorizer.")
    action, target, parameters = asked
    run_id, content = new_id("a", view.caller, key), digest(asked)

    def start() -> tuple[ActionRun, Callable[[], Reply] | None]:
        if key is not None and (first := ActionRun.earlier(unfiltered_records(view), run_id, content)):
            return first, None
        described = _described(view, action)
        handler = _handler(handlers, action, described)
        on = view.resolve(target).ref.id if target else None
        request = ActionRequest(handler.name, on, parameters, view.caller.tenant, view.caller.principal)
        _require_agreement(handler, authorizer, request, _required(view, _described(view, handler.name)))
        run = ActionRun(
            id=run_id, request=content, action=handler.name, target=on, by=view.caller.name, at=view.now
        )
        unfiltered_records(view).write([run.record()])
        return run, partial(called, handler.function, request)

    run, handle = until_settled(start)
    if handle:
        reply = handle()
        run.ended, run.output, run.failure = True, shown(reply.value), reply.failure
        unfiltered_records(view).write([replace(run.record(), revision=1)])
    return run


def _described(view: View, action: str) -> list[ResolvedEntity]:
    return [each for each in view.entities(*view.reader.lookup([action])) if each.ref.label == ACTION]


def _handler(handlers: Mapping[str, Handler], action: str, described: list[ResolvedEntity]) -> Handler:
    names = [action, *([described[0].ref.key, described[0].ref.name] if len(described) == 1 else ())]
    if handler := next((handlers[fold(name)] for name in names if fold(name) in handlers), None):
        return handler
    raise Refusal(f"The host has registered no handler for the action '{action}', so it can't run.")


def _required(view: View, described: list[ResolvedEntity]) -> list[NodeRef]:
    if not described:
        return []
    links = view.reader.expand(
        numbers([each.node for each in described]), Move(outgoing=frozenset({REQUIRES}))
    )
    if not links.complete:
        raise Refusal("The action has more prerequisites than can be read.")
    return sorted(entity.ref for entity in view.entities(distinct(links.reached)))


def _require_agreement(
    handler: Handler, authorizer: Hosted, request: ActionRequest, required: list[NodeRef]
) -> None:
    """Only True agrees. The authorizer goes first, so that a stranger learns nothing of the prerequisites."""
    # Each gets a copy, so that what runs is what was agreed to.
    verdict = authorizer.start(deepcopy(request))()
    if verdict.value is not True:
        raise Refusal(f"{handler.name} didn't run: the authorizer {verdict.failure or 'does not allow it'}.")
    checked = set(map(fold, handler.prerequisites))
    if unchecked := [ref.name for ref in required if checked.isdisjoint({fold(ref.key), fold(ref.name)})]:
        raise Refusal(f"{handler.name} didn't run: it requires '{unchecked[0]}', which the host can't check.")
    waits = {name: check.start(deepcopy(request)) for name, check in handler.prerequisites.items()}
    for name, wait in waits.items():
        if (reply := wait()).value is not True:
            raise Refusal(
                f"{handler.name} didn't run: the prerequisite '{name}' {reply.failure or 'is not met'}."
            )
