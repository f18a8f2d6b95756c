import pytest
from pydantic_ai import Agent
from pydantic_ai.messages import ToolReturnPart

import hopline
from hopline.graph.internals import runtime_of
from hopline.pydantic_ai import graph_toolset
from tests.support.agent import Script, call
from tests.support.serving import ACME


def steps(run):
    return [
        part.metadata
        for message in run.all_messages()
        for part in message.parts
        if isinstance(part, ToolReturnPart)
    ]


def test_an_agent_of_your_own_gets_the_tools_and_the_prompt():
    model = Script(call("blast_radius", entity="kafka"), "Done.")
    with hopline.connect("demo:ops") as graph:
        [step] = steps(
            Agent(model, toolsets=[graph_toolset(graph)]).run_sync("What breaks if kafka goes down?")
        )
        assert step.result.rows == graph.call("blast_radius", entity="kafka").rows
        assert runtime_of(graph).toolbox().pack.prompt.strip() in model.infos[0].instructions


def test_the_runs_deps_give_the_principal():
    principals = {"acme": ACME, "staff": {"nodes": [{}], "edges": [{}]}}
    with hopline.connect("demo:accounts", config={"principals": principals}) as graph:
        toolset = graph_toolset(graph, ["find"], principal=lambda deps: deps)

        def outcome(user):
            agent = Agent(Script(call("find", text="globex"), "Done."), toolsets=[toolset])
            return steps(agent.run_sync("Find globex", deps=user))[0].result.outcome

        assert (outcome("staff"), outcome("acme")) == ("answered", "not_in_graph")
        with pytest.raises(hopline.HoplineError, match="gave no principal"):
            outcome(None)
