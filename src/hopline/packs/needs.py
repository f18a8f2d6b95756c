"""What a pack tool needs that a graph lacks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from hopline.core.errors import Refusal, near_miss
from hopline.core.names import spelt
from hopline.core.phrases import listed
from hopline.core.schema import Schema
from hopline.packs.pack_file import PackPlan, ToolEntry
from hopline.packs.substitution import filled, trial_arguments
from hopline.traversal.plans.language import Branch, PlanStep, Scan
from hopline.traversal.plans.plan_validation import PlanChecker


class Needs:
    """Those that the tool lists, or else those of its plans. A choice of relation needs only one to be there."""

    def __init__(self, name: str, entry: ToolEntry) -> None:
        self._name, self._entry = name, entry
        self._trials: list[list[PackPlan]] | None = None

    def __call__(self, schema: Schema) -> str | None:
        if self._entry.needs is not None:
            return self._lacking(self._entry.needs, schema)
        reasons = [self._against(plans, schema) for plans in self._plans()]
        return reasons[0] if all(reasons) else None

    def _plans(self) -> list[list[PackPlan]]:
        """Under each trial, the plans that aren't optional. An entity stands in as a scan of its label."""
        if self._trials is None:
            parameters = self._entry.parameters
            labels = {name: each.label for name, each in parameters.items() if each.type == "entity"}

            def plans(arguments: dict[str, Any]) -> Iterator[PackPlan]:
                for template in self._entry.templates.values():
                    if (written := filled(template, arguments)) and not written.get("optional"):
                        start = str(template.get("start"))
                        if start.startswith("$") and start[1:] in labels and arguments[start[1:]]:
                            written["start"] = {"label": labels[start[1:]]}
                        yield PackPlan.model_validate(written)

            self._trials = [list(plans(arguments)) for arguments in trial_arguments(parameters)]
        return self._trials

    def _against(self, plans: Sequence[PackPlan], schema: Schema) -> str | None:
        branches: list[PackPlan | Branch] = [*plans]
        branches += (each for plan in plans for each in plan.intersect + plan.subtract)
        wanted = [
            [each.start.label] for each in branches if isinstance(each.start, Scan) and each.start.label
        ]
        wanted += [step.relation for each in branches for step in each.steps if step.relation and step.fewest]
        if lacking := self._lacking(wanted, schema):
            return lacking
        checker = PlanChecker(schema, strict=True)
        try:
            for plan in plans:
                at = checker.labels(plan.start.label if isinstance(plan.start, Scan) else None)
                checker.steps(at, list(_present(plan.steps, schema)))
        except Refusal as misfit:
            return f"{self._name} doesn't fit this graph. {misfit}"
        return None

    def _lacking(self, wanted: Sequence[Sequence[str]], schema: Schema) -> str | None:
        def is_there(name: str) -> bool:
            return bool(spelt(name, schema.types) or spelt(name, schema.labels) or name in schema.properties)

        absent = dict.fromkeys(" or ".join(names) for names in wanted if not any(map(is_there, names)))
        if not absent:
            return None
        offer = near_miss(next(iter(absent)), [*schema.types, *schema.labels]) if len(absent) == 1 else ""
        return f"{self._name} needs data that the graph lacks: {listed(list(absent))}. {offer}".rstrip()


def _present(steps: Sequence[PlanStep], schema: Schema) -> Iterator[PlanStep]:
    """Without the relations that the graph lacks. A step that is left with none may be one of zero hops."""
    for step in steps:
        relations = [name for name in step.relation if spelt(name, schema.types)]
        if relations or not step.relation:
            yield step.model_copy(update={"relation": relations})
