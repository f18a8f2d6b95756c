import pytest

from hopline.graph.internals import runtime_of
from hopline.packs import load_pack
from hopline.questions.router.example_match import SLOT
from hopline.questions.router.tool_parameters import parameters_of
from tests.support.questions import FOLDER, ask, cases_in, graph_called, verdict

DEMOS = ("ops", "support", "compliance", "accounts", "research")
CASES = [
    pytest.param(case, id=f"{case.graph}: {case.question}", marks=[pytest.mark.xfail] * case.missed)
    for path in sorted((FOLDER / "cases").glob("*.txt"))
    for case in cases_in(path)
]


@pytest.mark.parametrize("case", CASES)
def test_a_labelled_question(case):
    kind, said = verdict(case)
    assert kind == "right", said


@pytest.mark.parametrize("name", DEMOS)
def test_every_question_that_a_pack_suggests_is_answered_by_its_own_tools(name):
    pack = load_pack(name)
    own = {tool.name for tool in pack.tools}
    assert pack.examples
    for question in pack.examples:
        answer = ask(f"demo:{name}", question)
        assert (answer.outcome, answer.steps[-1].tool in own) == ("answered", True), question


@pytest.mark.parametrize("name", DEMOS)
def test_every_example_leads_to_its_own_tool(name):
    graph = graph_called(f"demo:{name}")
    pack = runtime_of(graph).toolbox().pack
    strays = []
    for tool in (tool for tool in pack.tools if tool in runtime_of(graph).toolbox().available()):
        parameters = {each.name: each for each in parameters_of(tool)}
        for example in tool.examples:
            values = {
                slot: _value(graph, parameters[slot], at)
                for at, slot in enumerate(SLOT.findall(example.question))
            }
            answer = ask(f"demo:{name}", example.question.format(**values))
            if [step.tool for step in answer.steps] != [tool.name]:
                strays.append((example.question, answer.text[:80]))
    assert not strays, "\n".join(map(str, strays))


def _value(graph, parameter, at):
    if parameter.kind == "entity":
        label = parameter.label or ("Service" if runtime_of(graph).toolbox().pack.name == "ops" else None)
        names = [row["id"] for row in graph.call("sample", label=label, limit=3).rows]
        return " and ".join(names[:2]) if parameter.many else names[at]
    if parameter.kind == "choice":
        return next(iter(parameter.options))
    if parameter.name == "files":
        return "src/cart/store.cs"
    return {"duration": "2 days", "text": '"some words"'}.get(parameter.kind, "2")
