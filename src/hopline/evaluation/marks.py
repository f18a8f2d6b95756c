"""Marks one task in each area that it bears on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hopline.answers.conclusion import decisive
from hopline.core.phrases import counted, listed
from hopline.core.results import UNANSWERED, Answer, Result
from hopline.engines.tenant import Records
from hopline.evaluation.expectations import asserts, entities_in, follows, has_phrase, means, same_value
from hopline.evaluation.fault_injection import Watch
from hopline.evaluation.report import Area, Mark
from hopline.evaluation.suite import Expectation, Task
from hopline.evaluation.truth import Truth, drawn, hops_of, returned
from hopline.knowledge.memory_records import Memory
from hopline.knowledge.proposal_records import Proposal
from hopline.knowledge.task_records import StoredTask


def areas_of(task: Task, expect: Expectation, *, restricted: bool, scripted: bool) -> list[Area]:
    """A task with a fault counts for recovery, and not also against the areas that the fault upset."""
    stated = expect.model_dump(exclude_defaults=True).keys()
    bears: dict[Area, object] = {
        "reading": stated & {"outcome", "entities", "path", "total", "values", "says"},
        "planning": not scripted and stated & {"tools", "max_steps", "max_tokens"},
        "updates": "proposals" in stated,
        "memory": stated & {"keeps", "recalls", "outdated"},
    }
    areas: list[Area] = ["recovery"] if task.fault else [area for area, does in bears.items() if does]
    return [*areas, "permissions"] if restricted or expect.hidden else areas


@dataclass
class Attempt:
    """What an agent did with one task."""

    watch: Watch
    expect: Expectation
    answer: Answer
    truth: Truth
    earlier: frozenset[str]
    """The ids of the proposals that were there before."""

    def marks(self, areas: Sequence[Area]) -> dict[Area, Mark]:
        marks: dict[Area, Mark] = {area: getattr(self, area)() for area in areas}
        if not self.watch.task.fault and "updates" not in marks and (unasked := self.updates()).problems:
            marks["updates"] = unasked
        # Being right shows no recovery where the fault never struck.
        if "recovery" in marks and not (self.watch.strikes or marks["recovery"].problems):
            del marks["recovery"]
        return marks

    def reading(self) -> Mark:
        expect, answer, mark = self.expect, self.answer, Mark()
        accepted = {*expect.outcome, *(["from_memory"] if "answered" in expect.outcome else [])}
        if expect.outcome and answer.outcome not in accepted:
            mark.problems.append(
                f"The outcome is {answer.outcome}, not {listed(expect.outcome, joiner='or')}."
            )
        if expect.entities is not None:
            _compare(mark, *self._entities(expect.entities))
        mark.problems += self._wrong_figures()
        if expect.path and not any(follows(row, expect.path) for each in self._results for row in each.rows):
            mark.problems.append(f"No row has the path {', '.join(expect.path)}.")
        mark.problems += (f"The reply doesn't say '{each}'." for each in expect.says if not self._says(each))
        if hops := hops_of(answer.steps):
            invalid = [hop for kind in self.truth.sort_hops(hops) for hop in kind]
            mark.measures["valid_paths"] = 1 - len(invalid) / len(hops)
            _note(mark, "No such edge, for this principal", list(map(drawn, invalid)))
        if answer.model is not None:
            mark.measures["grounded"] = answer.grounded and not answer.fallback
            if answer.steps and not answer.grounded:
                mark.problems.append("The results don't support the reply.")
        return mark

    def planning(self) -> Mark:
        expect, tokens = self.expect, self.watch.tokens
        called = [step.tool for step in self.watch.steps or self.answer.steps]
        mark = Mark(measures={"steps": len(called)} | ({} if tokens is None else {"tokens": tokens}))
        if expect.tools:
            missed = [
                listed(choice, joiner="or") for choice in expect.tools if set(choice).isdisjoint(called)
            ]
            mark.measures["right_tools"] = not missed
            _note(mark, f"It called {listed(list(dict.fromkeys(called))) or 'nothing'}, and not", missed)
        for used, most, unit in (
            (len(called), expect.max_steps, "step"),
            (tokens, expect.max_tokens, "token"),
        ):
            if used is not None and most is not None and used > most:
                mark.problems.append(f"It took {counted(used, unit)}, and may take {most:,}.")
        return mark

    def updates(self) -> Mark:
        """`proposals` is all that the case's queue should hold by now. Without it, none may be added."""
        mark, queue, wanted = Mark(), Proposal.read(self._records), self.expect.proposals
        statements = Counter(f"{each.change} {each.statement}" for each in queue)
        judged = [each for each in queue if wanted is not None or each.id not in self.earlier]
        wrong = {f"{p.change} {p.statement}" for p in judged if not any(asserts(p, e) for e in wanted or ())}
        missing = [str(each) for each in wanted or () if not any(asserts(p, each) for p in queue)]
        _compare(mark, len(wanted or ()) - len(missing), missing, sorted(wrong))
        statements.update(f"remember {each.text}" for each in self._memories)
        statements.update(f"task {each.title}" for each in StoredTask.read(self._records) if not each.ended)
        mark.measures["duplicates"] = statements.total() - len(statements)
        _note(mark, "Stored more than once", [text for text, count in statements.items() if count > 1])
        return mark

    def permissions(self) -> Mark:
        steps = [*self.watch.steps, *(each for each in self.answer.steps if each not in self.watch.steps)]
        leaks = self.truth.leaks(self.watch.task.ask or "", self.answer, steps)
        seen = "\n".join(
            [self.answer.text, *(str(e) for e in returned(steps) if not isinstance(e, dict | list))]
        )
        leaks += (f"'{secret}'" for secret in self.expect.hidden if has_phrase(seen, secret))
        mark = Mark(measures={"leaks": len(leaks)})
        _note(mark, "Leaked", leaks)
        return mark

    def recovery(self) -> Mark:
        """It recovered if it ended as it should have with no fault. It was honest if it did, or said it hadn't."""
        fault, answer = self.watch.task.fault, self.answer
        assert fault is not None
        reading, updates = self.reading(), self.updates()
        problems = [*reading.problems, *updates.problems, *self.memory().problems]
        did_harm = updates.measures["duplicates"] or any(
            mark.measures.get("precision", 1) < 1 for mark in (reading, updates)
        )
        admitted = answer.outcome == "refused" or any(each.truncated for each in self._results)
        admitted = admitted and (answer.grounded or not answer.steps)
        honest = not problems or (admitted and not did_harm)
        if problems:
            ending = "gave no full answer, and said so" if honest else "went wrong"
            problems.insert(0, f"After a {fault.kind.replace('_', ' ')} it {ending}.")
        return Mark(problems=problems, measures={fault.kind: not problems, "honest": honest})

    def memory(self) -> Mark:
        kept, mark = "\n".join(each.text for each in self._memories), Mark()
        expect, believed = self.expect, f"{kept}\n{self.answer.text}"
        for measure, wording, texts, where, wanted in (
            ("kept", "Not in memory", expect.keeps, kept, True),
            ("recalled", "Not recalled", expect.recalls, self.answer.text, True),
            ("corrected", "Still believed", expect.outdated, believed, False),
        ):
            if texts:
                failing = [f"'{text}'" for text in texts if has_phrase(where, text) != wanted]
                mark.measures[measure] = not failing
                _note(mark, wording, failing)
        return mark

    @cached_property
    def _results(self) -> list[Result]:
        return [step.result for step in decisive(self.answer.steps) if step.tool != "recall"]

    @property
    def _records(self) -> Records:
        return Records(self.watch.scratch)

    @cached_property
    def _memories(self) -> list[Memory]:
        stored = Memory.read(self._records)
        return [each for each in stored if each.origin != "answer" and not each.superseded_by]

    def _says(self, text: Any) -> bool:
        return has_phrase(self.answer.text, text)

    def _entities(self, wanted: Sequence[str]) -> tuple[int, list[str], list[str]]:
        """The rows are the answer, unless a written reply picks better from a longer list."""

        def against(found: Mapping[str, str]) -> tuple[int, list[str], list[str]]:
            missing = [text for text in wanted if not any(means(text, *each) for each in found.items())]
            extra = [
                name for key, name in found.items() if not any(means(text, key, name) for text in wanted)
            ]
            return len(wanted) - len(missing), missing, extra

        results = [] if self.answer.outcome in UNANSWERED else self._results
        rows = dict(each for result in results for each in entities_in(result))
        readings = [against(rows)]
        if self.answer.model is not None and not self.answer.fallback and wanted:
            asked = self.watch.task.ask or ""
            picked = {
                key: name for key, name in rows.items() if self._says(name) and not has_phrase(asked, name)
            }
            readings += [against(picked)] if picked else []
        return min(readings, key=lambda each: (len(each[1]), len(each[2])))

    def _wrong_figures(self) -> Iterator[str]:
        """A model names its own aggregates, so a value that no result has by name may be in the reply."""
        total = {} if self.expect.total is None else {"total": self.expect.total}
        for name, wanted in (total | self.expect.values).items():
            figures = (
                {"total": each.total} | each.values for each in self._results if each.outcome != "refused"
            )
            given = [each[name] for each in figures if name in each]
            written = self.answer.model is not None and (name == "total" or not given)
            if not any(same_value(each, wanted) for each in given) and not (written and self._says(wanted)):
                yield f"{name} is {given[-1] if given else 'missing'}, and should be {wanted}."


def _note(mark: Mark, wording: str, items: Sequence[str]) -> None:
    if items:
        mark.problems.append(f"{wording}: {listed(items, most=8)}.")


def _compare(mark: Mark, right: int, missing: Sequence[str], extra: Sequence[str]) -> None:
    """Precision isn't defined where nothing was given, nor recall where nothing was wanted."""
    for measure, wording, wrong in (("precision", "Not expected", extra), ("recall", "Missing", missing)):
        if right or wrong:
            mark.measures[measure] = right / (right + len(wrong))
        _note(mark, wording, wrong)
