"""`plan_action` reads what the graph says of an action, and `run_action` asks the host to run it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from pydantic import Field

from hopline.core.arrays import numbers
from hopline.core.errors import Refusal
from hopline.core.filters import as_moment
from hopline.core.phrases import listed
from hopline.core.results import Result, Row
from hopline.core.schema import Schema
from hopline.core.values import Properties, to_json
from hopline.engines.reader import Move
from hopline.hooks.host import Host
from hopline.knowledge.kinds import ACTION, CAN_APPROVE, MEMBER_OF, REQUIRES
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import Arguments, EntityName, Paged, Tool, examples
from hopline.tools.write_arguments import Id, IdempotencyKey, Values, its_message
from hopline.traversal.paths import Hop, hops_in, rows_for
from hopline.traversal.view import View

_ONLY_A_PLAN = "This is only what the graph describes. The host decides when the action is run."


class PlanArguments(Paged):
    action: EntityName = Field(description="The action's name.", json_schema_extra={"label": ACTION})


class RunArguments(Arguments):
    action: Id = Field(description="The name that the host gave the action.")
    target: EntityName | None = Field(None, description="The entity to act on.")
    parameters: Values = Field({}, description="Values to pass to the action.")
    idempotency_key: IdempotencyKey = None


def plan_action(view: View, given: PlanArguments) -> Result:
    action = view.resolve(given.action, ACTION)
    plan = _Plan(view, action.node)
    rows = sorted(plan.rows(), key=lambda row: (row["hops"], row["name"], row["id"], row["role"]))
    values = {
        "entity": action.ref.as_json(),
        "prerequisites": sorted(row["name"] for row in rows if row["role"] == "prerequisite"),
        "approvers": sorted({row["name"] for row in rows if row["role"] == "approver" and row["current"]}),
    }
    result = Result(rows=rows[given.offset : given.offset + given.limit], total=len(rows), values=values)
    if not rows:
        result.outcome = "not_in_graph"
        nothing = f"no prerequisite or approver for {action.ref.name}"
        result.message = f"The graph records {nothing}. That may be a gap in the graph."
    return report_bounds(result, view, given, None if plan.complete else "node_limit")


class _Plan:
    def __init__(self, view: View, action: int) -> None:
        self._view, self._action = view, action
        self.complete = True

    def rows(self) -> Iterator[Row]:
        needs = self._from([self._action], Move(outgoing=frozenset({REQUIRES})))
        for row in self._rows([[hop] for hop in needs]):
            yield row | {"role": "prerequisite"}
        grants = self._from([self._action], Move(incoming=frozenset({CAN_APPROVE})))
        granted = {hop.reached: hop for hop in grants}
        members = self._from(list(granted), Move(incoming=frozenset({MEMBER_OF})))
        chains = [*([hop] for hop in grants), *([granted[hop.origin], hop] for hop in members)]
        current = grants | members
        for row, chain in zip(self._rows(chains), chains, strict=True):
            yield row | {"role": "approver", "current": all(current[hop] for hop in chain)}

    def _rows(self, chains: list[list[Hop]]) -> list[Row]:
        return rows_for(self._view.reader, [chain[-1].reached for chain in chains], chains)

    def _from(self, nodes: list[int], move: Move) -> dict[Hop, bool]:
        """One hop for each pair of nodes, by id, and whether any edge between them is in force now."""
        reader = self._view.reader
        if not nodes:
            return {}
        self._view.deadline.check()
        links = reader.expand(numbers(nodes), move)
        self.complete &= links.complete
        links = links[reader.ranks(links.origin, "id").argsort()]
        best: dict[tuple[int, int], tuple[Hop, bool]] = {}
        for hop, properties in zip(hops_in(links), reader.edge_properties(links.edge), strict=True):
            if not best.get((hop.origin, hop.reached), (hop, False))[1]:
                best[hop.origin, hop.reached] = (hop, self._in_force(properties))
        return dict(best.values())

    def _in_force(self, properties: Properties) -> bool:
        start, end = (as_moment(properties.get(name)) for name in ("from", "to"))
        return (start is None or start <= self._view.now) and (end is None or self._view.now < end)


def _run(host: Host, view: View, given: RunArguments) -> Result:
    from hopline.hooks.action_runner import run_action

    asked = (given.action, given.target, given.parameters)
    run = run_action(view, host.handlers, host.authorizer, asked, given.idempotency_key)
    if not run.ended:
        raise Refusal(
            f"{run.action} was started at {to_json(run.at)} with this key, and its outcome isn't known."
        )
    if run.failure:
        raise Refusal(f"{run.action} was started and {run.failure}. It may have done part of its work.")
    values = {"action": run.action, "target": run.target, "at": to_json(run.at), "output": run.output}
    return Result(values=values, message=f"Ran {run.action}.")


def run_action_tool(host: Host) -> Tool[Any]:
    return Tool(
        "run_action",
        "Ask the host to run an action. It runs only if the host allows it and its prerequisites hold now.",
        RunArguments,
        partial(_run, host),
        sentence=its_message,
        writes=True,
    )


def _plan_sentence(result: Result) -> str:
    values = result.values
    needs = listed(values["prerequisites"]) or "nothing that the graph records"
    approvers = listed(values["approvers"], joiner="or") or "nobody at present"
    return (
        f"{values['entity']['name']} requires {needs}, and could be approved by {approvers}. {_ONLY_A_PLAN}"
    )


def _lacks_actions(schema: Schema) -> str | None:
    return None if ACTION in schema.labels else f"The graph describes no actions: it has no {ACTION} nodes."


TOOLS = (
    Tool(
        "plan_action",
        f"An action's prerequisites, and who seems able to approve it. {_ONLY_A_PLAN}",
        PlanArguments,
        plan_action,
        examples=examples(
            "Who can approve {action}?",
            "What are the prerequisites of {action}?",
            "Whose sign-off does {action} take?",
            "What must hold before we run {action}?",
        ),
        sentence=_plan_sentence,
        missing=_lacks_actions,
    ),
)
