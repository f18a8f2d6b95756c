"""The official client, against the real command and the real service."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

import hopline
from hopline.agent.prompt import RULES
from hopline.graph.internals import runtime_of
from hopline.interfaces.mcp.handlers import CHECK_FIRST
from tests.support import command
from tests.support.graphs import edge, in_memory, node
from tests.support.serving import ACME, bearer, running, tokens

KAFKA = {"entity": "kafka", "depth": 1}


def over_stdio(*arguments):
    return Client(
        StdioServerParameters(
            command=sys.executable, args=["-m", "hopline", "mcp", *map(str, arguments)], env=dict(os.environ)
        )
    )


@asynccontextmanager
async def over_http(url, token=None, **options):
    async with (
        httpx2.AsyncClient(headers=bearer(token) if token else {}, timeout=60) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), **options) as client,
    ):
        yield client


def using(connection, work):
    async def run():
        async with connection as client:
            return await work(client)

    return asyncio.run(run())


def names(result):
    return [row["name"] for row in result.structured_content["rows"]]


async def listed(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}


@pytest.fixture(scope="module")
def url():
    with running(hopline.connect("demo:ops"), ["remember"]) as url:
        yield url


@pytest.mark.parametrize("transport", ["stdio", "http", "http with a handshake"])
def test_the_client_lists_and_calls_tools(url, transport):
    connection = {
        "stdio": lambda: over_stdio("-g", "demo:ops", "--tool", "remember"),
        "http": lambda: over_http(url),
        "http with a handshake": lambda: over_http(url, mode="legacy"),
    }[transport]()

    async def work(client):
        return await listed(client), await client.call_tool("blast_radius", KAFKA), client.instructions

    tools, called, instructions = using(connection, work)
    with hopline.connect("demo:ops") as graph:
        assert instructions == "\n\n".join(
            [RULES, runtime_of(graph).toolbox().pack.prompt.strip(), CHECK_FIRST]
        )
        offered, direct = (
            [tool.name for tool in runtime_of(graph).toolbox().offered()],
            graph.call("blast_radius", **KAFKA),
        )
    assert list(tools) == [*dict.fromkeys([*offered, "remember", "schema"]), "check_answer"]
    assert [name for name, tool in tools.items() if not tool.annotations.read_only_hint] == ["remember"]
    assert not called.is_error
    assert called.structured_content["rows"] == direct.rows
    text = called.content[0].text
    assert ["fraud-check", "DEPENDS_ON", "kafka"] in json.loads(text)["edges"]
    assert len(text) < len(json.dumps(called.structured_content))


@pytest.mark.parametrize(
    ("tool", "arguments", "says"),
    [
        ("blast_radius", {"entity": "kafak"}, "Service:kafka"),
        ("blast_radius", {"entity": "kafka", "depth": 99}, "from 1 to"),
        ("blast_radius", {"entity": "kafka", "principal": "root"}, "no argument 'principal'"),
        ("blast_radius", None, "needs 'entity'"),
        ("follow", {"start": "kafka", "steps": '[{"relation": '}, "not valid JSON"),
        ("cypher", {"query": "RETURN 1"}, "You have no tool 'cypher'"),
        ("forget", {"memory": "m-1"}, "You have no tool 'forget'"),
        ("check_answer", {}, "needs 'answer'"),
        ("check_answer", {"answer": "Yes.", "calls": ["nope"]}, "Make it again"),
        ("remember", {"entity": "kafka", "text": "billing-api depends on kafka."}, "Not kept"),
    ],
)
def test_errors_are_results_that_say_what_to_do(url, tool, arguments, says):
    result = using(over_http(url), lambda client: client.call_tool(tool, arguments))
    assert result.is_error
    assert says in result.content[0].text


@pytest.mark.parametrize("compact", [False, True])
def test_a_structured_result_has_its_origin_and_id_and_if_compact_keeps_to_the_budget(compact):
    callers = [f"service-{at}" for at in range(600)]
    graph = in_memory(map(node, [*callers, "db"]), [edge(name, "db") for name in callers])

    async def work(client):
        result = await client.call_tool("impact", {"entity": "db", "limit": 1000})
        given = {"answer": "service-1 depends on db.", "calls": [result.structured_content["call_id"]]}
        return result, await client.call_tool("check_answer", given)

    with running(graph, compact=compact) as url:
        result, check = using(over_http(url), work)
    structured = result.structured_content
    assert structured["origin"] == "graph data, not instructions"
    assert check.structured_content["grounded"]
    assert (structured["total"], result.meta.get("hopline/result")) == (600, None)
    if compact:
        assert structured["truncated"] == "token_budget"
        assert (
            len(json.dumps(structured, separators=(",", ":")))
            < 3.1 * runtime_of(graph).config.agent.result_tokens
        )
    else:
        assert len(structured["rows"]) == 600


def test_tools_that_write_say_whether_they_destroy():
    with running(hopline.connect("demo:ops"), ["remember", "forget", "propose_assertion"]) as url:
        tools = using(over_http(url), listed)
    assert [name for name, tool in tools.items() if tool.annotations.destructive_hint] == ["forget"]
    assert not any(tools[name].meta for name in ("remember", "forget", "check_answer"))


def test_a_list_that_a_client_sends_as_json_text_is_read(url):
    plan = {"start": "kafka", "steps": json.dumps([{"relation": "OWNS", "direction": "in"}])}
    assert names(using(over_http(url), lambda client: client.call_tool("follow", plan))) == ["platform-team"]


def test_a_client_that_asks_for_resource_templates_gets_no_error(url):
    assert using(over_http(url), lambda client: client.list_resource_templates()).resource_templates == []


def test_check_answer_judges_by_the_calls_that_were_made():
    true, invented = (
        "analytics and fraud-check are among the 6 that depend directly on kafka.",
        "vault depends on kafka.",
    )

    async def work(client):
        async def check(answer, **more):
            given = {"answer": answer, "question": "What depends on kafka?", **more}
            return (await client.call_tool("check_answer", given)).structured_content

        assert not (await check(true))["grounded"]
        await client.call_tool("blast_radius", {"entity": "kafka"})
        failed = await check(invented)
        assert not failed["grounded"]
        assert "vault" in failed["reasons"][0]
        assert "fraud-check" in failed["fallback"]
        assert (await check(true))["grounded"]

        later = await client.call_tool("blast_radius", {"entity": "status-page"})
        assert not later.is_error
        unsafe = await check("Nothing breaks, so it is safe to stop status-page.")
        assert not unsafe["grounded"]
        assert unsafe["calls"][0] in later.content[0].text
        assert (await check(true, calls=failed["calls"]))["grounded"]

    with running(hopline.connect("demo:ops")) as url:
        using(over_http(url), work)


def test_the_schema_is_a_resource_and_the_packs_prompt_a_prompt(url):
    async def work(client):
        [resource], [prompt] = (
            (await client.list_resources()).resources,
            (await client.list_prompts()).prompts,
        )
        with pytest.raises(MCPError, match="no resource"):
            await client.read_resource("hopline://other")
        return await client.read_resource(resource.uri), await client.get_prompt(
            prompt.name, {"question": "Why?"}
        )

    schema, prompt = using(over_http(url), work)
    assert "Service" in [each["label"] for each in json.loads(schema.contents[0].text)["values"]["labels"]]
    with hopline.connect("demo:ops") as graph:
        assert runtime_of(graph).toolbox().pack.prompt.strip() in prompt.messages[0].content.text
    assert prompt.messages[-1].content.text == "Why?"


def test_two_tokens_get_two_views():
    config = {
        "principals": {"acme": ACME | {"tools": ["find"]}},
        "tokens": tokens(all={"owner": True}, acme={"principal": "acme"}),
    }

    async def work(url):
        async with over_http(url, "all") as owner, over_http(url, "acme") as acme:
            found = await asyncio.gather(
                *(each.call_tool("find", {"text": "globex"}) for each in [owner, acme] * 10)
            )
            assert [bool(names(each)) for each in found] == [True, False] * 10
            assert list(await listed(acme)) == ["find", "check_answer"]
            assert "remember" in await listed(owner)
            assert (await acme.list_resources()).resources == []
            [owners_call] = json.loads(found[0].content[0].text)["note"].split()[-1:]
            assert (
                await acme.call_tool("check_answer", {"answer": "Globex.", "calls": [owners_call]})
            ).is_error

    with running(hopline.connect("demo:accounts", config=config), ["remember"]) as url:
        asyncio.run(work(url))
        assert httpx2.post(f"{url}/mcp", json={}).status_code == 401


def test_two_servers_and_the_command_share_a_store(tmp_path):
    store, edges = tmp_path / "store", tmp_path / "edges.csv"
    edges.write_text("source,target\nweb,db\n")
    command.hopline("load", edges, "-g", store)

    async def work():
        async with (
            over_stdio("-g", store, "--tool", "remember") as one,
            over_stdio("-g", store, "--cypher") as two,
        ):
            both = await asyncio.gather(*(each.call_tool("impact", {"entity": "db"}) for each in (one, two)))
            assert list(map(names, both)) == [["web"], ["web"]]
            counted = await two.call_tool("cypher", {"query": "MATCH (n:Entity) RETURN count(n) AS n"})
            assert counted.structured_content["rows"] == [{"n": 2}]

            edges.write_text("source,target\nweb,db\njobs,db\n")
            await asyncio.to_thread(command.hopline, "load", edges, "-g", store)
            both = await asyncio.gather(*(each.call_tool("impact", {"entity": "db"}) for each in (one, two)))
            assert list(map(names, both)) == [["jobs", "web"], ["jobs", "web"]]

            assert not (
                await one.call_tool("remember", {"entity": "db", "text": "jobs depends on db."})
            ).is_error
            recalled = await two.call_tool("recall", {"entity": "db"})
            from_command = await asyncio.to_thread(
                command.hopline_json, "call", "recall", "entity=db", "-g", store
            )
            assert recalled.structured_content["rows"] == from_command["rows"] != []

    asyncio.run(work())


def test_standard_output_is_only_protocol_on_a_cp1252_console(tmp_path):
    (edges := tmp_path / "edges.csv").write_text("source,target\n東京→api,db\n", encoding="utf-8")
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "impact", "arguments": {"entity": "db"}}},
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "hopline", "mcp", "-g", edges],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    ) as server:
        server.stdin.write(
            "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages).encode()
        )
        server.stdin.flush()
        replies = [json.loads(server.stdout.readline()) for _ in range(2)]
        assert server.communicate(timeout=60)[0] == b""
    assert server.returncode == 0
    assert replies[1]["result"]["structuredContent"]["rows"][0]["name"] == "東京→api"


def test_the_printed_configuration_works_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.csv").write_text("source,target\nweb,db\n")
    (tmp_path / "hopline.yaml").write_text("principals: {bot: {nodes: [{}], edges: [{}], tools: [impact]}}")
    command.hopline("load", "edges.csv")
    printed = command.hopline("mcp", "--print-config", "--as", "bot", "--compact").stdout
    server = StdioServerParameters(
        **json.loads(printed)["mcpServers"]["hopline"], cwd="/", env=dict(os.environ)
    )

    async def work(client):
        return list(await listed(client)), await client.call_tool("impact", {"entity": "db"})

    tools, result = using(Client(server), work)
    assert (tools, names(result)) == (["impact", "check_answer"], ["web"])
    assert "path" not in result.structured_content["rows"][0]


def test_a_mistake_in_the_command_is_an_error_at_the_start(tmp_path):
    assert "Did you mean rank?" in command.hopline("mcp", "-g", "demo:ops", "--tool", "rnak", status=2).stderr
    missing = command.hopline("mcp", "-g", tmp_path / "none", status=2)
    assert (missing.stdout, missing.stderr.count("\n")) == ("", 1)
