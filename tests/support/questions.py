"""Model-labelled questions, and the small graphs that they are about.

In a case file, `@ GRAPH [PACK]` chooses the graph and `> EXPECTED` labels the questions below it. One question
can also be labelled as `QUESTION => EXPECTED`. Any of several labels may hold, with ` | ` between them:

    refused, unknown_entity, ambiguous, not_in_graph     the outcome
    TOOL name=value ...                                  the call; a list is written a,b
    dependents NAME ..., dependencies NAME ...           impact or blast_radius, and that way round
    spared NAME                                          the services that don't depend on it
    = A, B                                               the names in the rows
    ~ TEXT                                               an answer with this text

A question that starts with `! ` is one that the router is known to miss.

`python -m tests.support.questions FILE...` lists the misses, and counts each verdict.
"""

import shlex
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

import hopline
from hopline.core.results import UNANSWERED
from hopline.graph.internals import runtime_of
from hopline.questions.router import answer_question, answer_suggestion
from tests.support.graphs import edge, in_memory, node

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "tests" / "questions"


class Case(NamedTuple):
    graph: str
    question: str
    expected: str
    missed: bool


def facts(name):
    nodes, edges = [], []
    for line in _lines(FOLDER / "graphs" / f"{name}.txt"):
        head, brace, rest = line.partition(" {")
        properties = yaml.safe_load(brace + rest) or {}
        if " | " in head:
            source, relation, targets = head.split(" | ")
            edges += [edge(source, target, relation, **properties) for target in targets.split(", ")]
        else:
            nodes.append(node(head, **properties))
    return nodes, edges


@cache
def graph_called(title):
    name, _, pack = title.partition(" ")
    if name.startswith("examples/"):
        return hopline.connect(ROOT / name / "data", pack=ROOT / name / "pack.yaml")
    if name.startswith("demo:") or "/" in name:
        return hopline.connect(name)
    return in_memory(*facts(name), pack=pack or None)


def cases_in(path):
    graph = expected = None
    for line in _lines(path):
        if line.startswith("@ "):
            graph = line[2:]
        elif line.startswith("> "):
            expected = line[2:]
        else:
            question, _, own = line.partition(" => ")
            yield Case(graph, question.removeprefix("! "), own or expected, question.startswith("! "))


def ask(graph, question, tools=None):
    return answer_question(runtime_of(graph_called(graph)).toolbox(), question, tools)


def verdict(case):
    """`right`, `offered` where a suggestion is right, `refused` or `wrong`, and what was answered."""
    toolbox = runtime_of(graph_called(case.graph)).toolbox()
    answer = answer_question(toolbox, case.question)
    calls = "; ".join(f"{step.tool} {step.arguments}" for step in answer.steps if step.tool != "explore")
    said = f"{case.question}\n    wanted {case.expected}\n    {answer.outcome}: {calls or answer.text.splitlines()[0]}"
    if is_right(case, answer):
        return "right", said
    if answer.outcome not in UNANSWERED:
        return "wrong", said
    is_offered = any(is_right(case, answer_suggestion(toolbox, each)) for each in answer.suggestions)
    return "offered" if is_offered else "refused", said


def is_right(case, answer):
    return any(_holds(expected, answer) for expected in case.expected.split(" | "))


def _holds(expected, answer):
    head, _, rest = expected.partition(" ")
    if head in (*UNANSWERED, "not_in_graph"):
        return answer.outcome == head and (
            head == "refused" or not any(step.result.rows for step in answer.steps)
        )
    if head == "~":
        return rest in answer.text
    if answer.outcome in UNANSWERED:
        return False
    if head == "spared":
        [walk] = answer.steps[0].arguments.get("subtract", [{}])
        return walk.get("start") == rest and answer.steps[0].arguments["start"] == {"label": "Service"}
    if head == "=":
        return {row.get("name") for step in answer.steps for row in step.result.rows} == set(rest.split(", "))
    # A briefing leads with what was asked, and a route may be tried twice.
    *_, step = (each for each in answer.steps if each.tool == answer.steps[0].tool)
    words = shlex.split(rest)
    given = {
        name: ",".join(value) if isinstance(value, list) and name != "steps" and name in rest else str(value)
        for name, value in step.arguments.items()
    }
    if head in ("dependents", "dependencies"):
        if step.tool not in ("impact", "blast_radius") or given.get("direction", "dependents") != head:
            return False
        head, words[0] = step.tool, f"entity={words[0]}"
    wanted = dict(word.split("=", 1) for word in words)
    return step.tool == head and wanted.items() <= given.items()


def _lines(path):
    return [
        line for line in path.read_text(encoding="utf-8").splitlines() if line and not line.startswith("#")
    ]


if __name__ == "__main__":
    for file in sys.argv[1:]:
        verdicts = [verdict(case) for case in cases_in(Path(file))]
        print(*(f"{kind.upper()} {said}" for kind, said in verdicts if kind != "right"), sep="\n")
        print(file, dict(Counter(kind for kind, _ in verdicts)))
