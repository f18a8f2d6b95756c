import asyncio
import json
from dataclasses import dataclass

import pytest
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel

import hopline
from hopline.graph.internals import runtime_of
from hopline.langchain import GraphMiddleware, graph_tools
from tests.support.serving import ACME

QUESTION = "What breaks if kafka goes down?"
TRUE, INVENTED = "checkout depends on kafka.", "billing-api depends on kafka."
KAFKA = ("blast_radius", {"entity": "kafka"})


class Scripted(BaseChatModel):
    """Each turn is a reply, or a tool's name and arguments."""

    turns: list
    sent: list = []
    offered: list = []

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        self.offered = [convert_to_openai_tool(each)["function"]["name"] for each in tools]
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        turn = self.turns[len(self.sent)]
        self.sent.append(messages)
        calls = (
            [] if isinstance(turn, str) else [{"name": turn[0], "args": turn[1], "id": f"c{len(self.sent)}"}]
        )
        return ChatResult(
            generations=[ChatGeneration(message=AIMessage("" if calls else turn, tool_calls=calls))]
        )


@pytest.fixture(scope="module")
def graph():
    with hopline.connect("demo:ops") as graph:
        yield graph


def asking(question=QUESTION):
    return {"messages": [{"role": "user", "content": question}]}


def results(state):
    return [message for message in state["messages"] if isinstance(message, ToolMessage)]


@pytest.fixture(params=["invoke", "ainvoke"])
def run(request):
    def run(agent, given, **options):
        return (
            agent.invoke(given, **options)
            if request.param == "invoke"
            else asyncio.run(agent.ainvoke(given, **options))
        )

    return run


def test_an_agent_answers_through_the_tools(graph, run):
    model = Scripted(turns=[("blast_radius", {"entity": "kafka", "depth": 0}), KAFKA, TRUE])
    state = run(create_agent(model, graph_tools(graph)), asking())
    refused, answered = results(state)
    assert "must be a whole number" in refused.content
    assert answered.artifact["rows"] == graph.call("blast_radius", entity="kafka").rows
    assert json.loads(answered.content)["total"] == answered.artifact["total"]
    assert model.offered == [each.name for each in runtime_of(graph).toolbox().offered()]


def test_the_middleware_adds_the_prompt_and_passes_a_true_reply(graph, run):
    model = Scripted(turns=[KAFKA, TRUE])
    reply = run(
        create_agent(model, system_prompt="Be brief.", middleware=[GraphMiddleware(graph)]), asking()
    )["messages"][-1]
    shown = reply.response_metadata["hopline"]
    assert (reply.text, shown["outcome"], shown["grounded"], shown["fallback"]) == (
        TRUE,
        "answered",
        True,
        False,
    )
    assert shown["statements"] == [{"text": TRUE, "status": "matched"}]
    assert model.sent[0][0].text.startswith("Be brief.")
    assert runtime_of(graph).toolbox().pack.prompt.strip() in model.sent[0][0].text


@pytest.mark.parametrize(("second", "fallback"), [(TRUE, False), (INVENTED, True)])
def test_an_invented_name_never_enters_the_conversation(graph, run, second, fallback):
    model = Scripted(turns=[KAFKA, INVENTED, second])
    messages = run(create_agent(model, graph_tools(graph), middleware=[GraphMiddleware(graph)]), asking())[
        "messages"
    ]
    assert "billing-api" in model.sent[-1][-1].text
    assert all("billing-api" not in message.text for message in messages)
    assert "checkout" in messages[-1].text
    assert messages[-1].response_metadata["hopline"]["fallback"] is fallback


def test_references_are_written_out_and_the_models_own_words_are_marked(graph):
    model = Scripted(turns=[KAFKA, "{{r1.total}} services break. Blame the weather."])
    reply = create_agent(model, middleware=[GraphMiddleware(graph)]).invoke(asking())["messages"][-1]
    assert json.loads(model.sent[-1][-1].text)["ref"] == "r1"
    assert reply.text == "12 services break. Blame the weather."
    assert reply.response_metadata["hopline"]["marked"].startswith("12 services break. Blame the weather.†")


def test_an_answer_after_no_rows_is_replaced(graph):
    model = Scripted(
        turns=[("blast_radius", {"entity": "status-page"}), *["Nothing breaks; it is safe."] * 2]
    )
    reply = create_agent(model, middleware=[GraphMiddleware(graph)]).invoke(asking())["messages"][-1]
    assert "gap in the graph" in reply.text
    assert reply.response_metadata["hopline"]["outcome"] == "not_in_graph"


@pytest.mark.parametrize(("second", "kept"), [("checkout", True), ("billing-api", False)])
def test_a_structured_reply_is_checked_too(graph, second, kept):
    class Hit(BaseModel):
        service: str

    model = Scripted(turns=[KAFKA, ("Hit", {"service": "billing-api"}), ("Hit", {"service": second})])
    state = create_agent(
        model, middleware=[GraphMiddleware(graph)], response_format=ToolStrategy(Hit)
    ).invoke(asking())
    assert state.get("structured_response") == (Hit(service="checkout") if kept else None)


def test_a_follow_up_may_rest_on_a_checkpointed_turn(graph):
    model = Scripted(turns=[KAFKA, TRUE, "Yes, payments depends on kafka too."])
    agent = create_agent(model, middleware=[GraphMiddleware(graph)], checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    agent.invoke(asking(), thread)
    assert agent.invoke(asking("And payments?"), thread)["messages"][-1].text == model.turns[-1]


def test_the_agents_other_tools_may_be_cited(graph):
    @tool
    def status() -> str:
        """The open incident."""
        return "INC-9000 is open."

    for turns in (
        [("status", {}), "INC-9000 is open."],
        [KAFKA, ("status", {}), f"{TRUE} INC-9000 is open."],
    ):
        agent = create_agent(Scripted(turns=turns), [status], middleware=[GraphMiddleware(graph)])
        assert agent.invoke(asking())["messages"][-1].text == turns[-1]


def test_an_invented_finding_is_not_kept(graph, run):
    model = Scripted(turns=[KAFKA, ("remember", {"entity": "kafka", "text": INVENTED}), TRUE])
    state = run(
        create_agent(model, middleware=[GraphMiddleware(graph, ["blast_radius", "remember"])]), asking()
    )
    assert results(state)[-1].artifact["outcome"] == "refused"
    assert INVENTED not in [row["text"] for row in graph.call("recall", entity="kafka").rows]


def test_the_runs_context_gives_the_principal(run):
    @dataclass
    class Context:
        user: str | None

    principals = {"acme": ACME | {"tools": ["find"]}, "staff": {"nodes": [{}], "edges": [{}]}}
    with hopline.connect("demo:accounts", config={"principals": principals}) as graph:
        middleware = GraphMiddleware(graph, ["find", "describe"], principal=lambda context: context.user)

        def ask(user):
            model = Scripted(turns=[("find", {"text": "globex"}), "Done.", "Done."])
            agent = create_agent(model, middleware=[middleware], context_schema=Context)
            return results(run(agent, asking("Find globex"), context=Context(user)))[0].artifact[
                "outcome"
            ], model.offered

        assert ask("staff") == ("answered", ["find", "describe"])
        assert ask("acme") == ("not_in_graph", ["find"])
        with pytest.raises(hopline.HoplineError, match="gave no principal"):
            ask(None)

        mixed = create_agent(
            Scripted(turns=[]), graph_tools(graph), middleware=[middleware], context_schema=Context
        )
        with pytest.raises(hopline.HoplineError, match="different callers"):
            run(mixed, asking(), context=Context("acme"))
