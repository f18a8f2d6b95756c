"""Programs written for evidence, history, risk and checked statements. A change that needs one edited is a break."""

import asyncio
import json
from datetime import timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

import hopline
from tests.support import command
from tests.support.loopback import http_server
from tests.support.repositories import GitRepository

COMPOSE = """\
services:
  web:
    build: web
    depends_on: [cart]
  cart:
    build: cart
    environment:
      REDIS_ADDR: redis:6379
  redis:
    image: redis:7
"""
BILL = {
    "bomFormat": "CycloneDX",
    "specVersion": "1.5",
    "metadata": {"component": {"type": "application", "name": "cart", "bom-ref": "cart"}},
    "components": [
        {"name": "lodash", "version": "4.17.20", "purl": "pkg:npm/lodash@4.17.20", "bom-ref": "lodash"}
    ],
    "dependencies": [{"ref": "cart", "dependsOn": ["lodash"]}],
}
FILES = {
    "compose.yaml": COMPOSE,
    "CODEOWNERS": "/cart/ @shop/orders\n",
    "cart/Dockerfile": "FROM scratch\n",
    "cart/bom.json": json.dumps(BILL),
    "web/Dockerfile": "FROM scratch\n",
}
SEES_ALL = {"nodes": [{}], "edges": [{}]}


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """The repository `shop`, in the current folder."""
    monkeypatch.chdir(tmp_path)
    return GitRepository(tmp_path / "shop", FILES)


def picked(items, *keys):
    return [tuple(item[key] for key in keys) for item in items]


def test_a_result_cites_each_hop(shop):
    cited = {
        "source_id": "Service:cart",
        "type": "DEPENDS_ON",
        "target_id": "Service:redis",
        "file": "compose.yaml",
        "line": 8,
        "inferred": True,
        "via": "REDIS_ADDR",
    }
    ask = ("call", "impact", "entity=redis")
    assert cited in command.hopline_json(*ask, "-g", "shop", "--infer")["citations"]
    assert command.hopline_json(*ask, "-g", "shop", "--no-infer")["outcome"] == "not_in_graph"
    command.hopline("load", "shop", "--no-infer")
    assert command.hopline_json(*ask)["total"] == 0
    command.hopline("load", "shop", "--infer")
    assert command.hopline_json(*ask)["total"] == 2


def test_the_past_can_be_read_and_compared(shop, clock):
    Path("needs.csv").write_text("source,target\nweb,db\n")
    command.hopline("load", "needs.csv")
    clock.shift(timedelta(days=10))
    Path("needs.csv").write_text("source,target\nweb,db\nmail,db\n")
    command.hopline("sync")

    principals = {"auditor": SEES_ALL | {"history": True}, "guest": SEES_ALL}
    with hopline.connect(config={"principals": principals}) as graph:
        moment = (graph.versions()[0].written_at + timedelta(days=1)).strftime("%Y-%m-%dT%H:%MZ")
        assert [graph.as_of(when).call("impact", entity="db").total for when in (1, moment, "7d")] == [
            1,
            1,
            1,
        ]
        with pytest.raises(hopline.HoplineError):
            graph.as_of(1).load("needs.csv")
        rows = graph.call("graph_changes", since=1, until=None, entity=None, principal="auditor").rows
        assert graph.call("graph_changes", since=1, principal="guest").outcome == "refused"

    [node], [edge] = ([row for row in rows if row["kind"] == kind] for kind in ("node", "edge"))
    assert (node["change"], node["id"]) == ("added", "Entity:mail")
    assert picked([edge], "change", "source_id", "type", "target_id") == [
        ("added", "Entity:mail", "DEPENDS_ON", "Entity:db")
    ]
    assert command.hopline_json("diff", "--since", "7d")["rows"] == rows
    assert command.hopline_json("call", "impact", "entity=db", "--as-of", "1")["total"] == 1


def test_standard_input_is_loaded_under_a_name(shop):
    command.hopline("load", "-", "--name", "piped", input="source,target\nweb,db\n")
    with hopline.connect() as graph:
        assert [each.name for each in graph.sources()] == ["piped"]


def test_a_url_is_loaded_and_synced(shop, tmp_path):
    Path("needs.csv").write_text("source,target\nweb,db\n")
    with http_server(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        command.hopline("load", f"{server.url}/needs.csv")
        Path("needs.csv").write_text("source,target\nweb,db\nmail,db\n")
        command.hopline("sync")
    assert command.hopline_json("call", "impact", "entity=db")["total"] == 2


def test_a_change_is_judged(shop):
    shop.git("switch", "--create", "change")
    shop.edit("compose.yaml", "      REDIS_ADDR: redis:6379", "      WEB_URL: http://web:80")
    risk = ("risk", "--base", "main", "-g", "shop")
    result = command.hopline_json(*risk)
    assert picked(result["rows"], "name", "hops") == [("cart", 0), ("web", 1)]
    assert picked(result["rows"][1]["path"], "source", "target") == [("web", "cart")]
    assert picked(result["values"]["edges_added"], "source", "type", "target") == [
        ("cart", "DEPENDS_ON", "web")
    ]
    assert picked(result["values"]["edges_removed"], "source_id", "target_id") == [
        ("Service:cart", "Service:redis")
    ]

    commit = shop.commit()
    command.hopline(*risk, "--head", "change", "--fail-on", "cycle", "--format", "markdown", status=3)
    with hopline.connect("shop") as graph:
        by_files = graph.call("change_impact", files=["cart/Dockerfile"], depth=2)
        assert picked(by_files.rows, "name", "hops") == [("cart", 0), ("web", 1)]
        assert "cart" in [row["name"] for row in graph.call("change_impact", change=commit).rows]


@pytest.mark.parametrize("package", ["lodash", "pkg:npm/lodash"])
def test_who_ships_a_package(shop, package):
    with hopline.connect("shop") as graph:
        [row] = graph.call("who_ships", package=package, versions="<4.17.21").rows
        assert (row["name"], row["owners"], row["versions"]) == ("cart", ["orders"], ["4.17.20"])
        assert "lodash" in row["path"][-1]["target"]
        assert graph.call("who_ships", package=package, versions=">=4.17.21").rows == []


def test_who_ships_what_an_advisory_names(shop):
    fixed = {"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": "4.17.21"}]}
    advisory = {
        "id": "OSV-2099-1",
        "modified": "2099-01-01T00:00:00Z",
        "affected": [{"package": {"ecosystem": "npm", "name": "lodash"}, "ranges": [fixed]}],
    }
    Path("advisory.json").write_text(json.dumps(advisory))
    with hopline.connect() as graph:
        graph.load("shop", "advisory.json")
        assert picked(graph.call("who_ships", package="OSV-2099-1").rows, "name") == [("cart",)]


def test_an_answer_says_how_far_each_statement_was_checked(shop):
    def reply(messages, info):
        text = TextPart("cart depends on redis. It may be wise to add a replica.")
        return ModelResponse(
            [text if messages[1:] else ToolCallPart("impact", {"entity": "redis", "limit": 1})]
        )

    with hopline.connect("shop") as graph:
        answer = graph.ask("What needs redis?", FunctionModel(reply), ["impact"]).model_dump(mode="json")
        assert picked(answer["statements"], "text", "status")[:2] == [
            ("cart depends on redis.", "matched"),
            ("It may be wise to add a replica.", "unchecked"),
        ]
        assert " ".join(each["text"] for each in answer["statements"]).split() == answer["text"].split()
        assert answer["caveats"]
        assert {each.status for each in graph.ask("What needs redis?").statements} == {"rendered"}

        suggestions = graph.ask("Is redis any good?").model_dump(mode="json")["suggestions"]
        assert suggestions
        for each in suggestions:
            assert each["question"]
            assert graph.call(each["tool"], **each["arguments"]).outcome in ("answered", "not_in_graph")


def test_an_mcp_client_has_its_reply_checked(shop):
    command.hopline("load", "shop")
    server = json.loads(command.hopline("mcp", "--print-config").stdout)["mcpServers"]["hopline"]

    async def checked():
        async with Client(StdioServerParameters(**server)) as client:
            await client.call_tool("blast_radius", {"entity": "redis", "limit": 1})
            return await client.call_tool("check_answer", {"answer": "cart depends on redis."})

    verdict = asyncio.run(checked()).structured_content
    assert picked(verdict["statements"], "text", "status")[0] == ("cart depends on redis.", "matched")
    assert verdict["caveats"]


def test_cypher_obeys_any_policy(shop):
    backend = {
        "nodes": [{"label": "Service", "where": {"name": {"ne": "web"}}}],
        "edges": [{}],
        "tools": ["cypher"],
    }
    with hopline.connect("shop", {"principals": {"backend": backend}}, principal="backend") as graph:
        rows = graph.call("cypher", query="MATCH (s:Service) RETURN s.name AS name ORDER BY name").rows
    assert rows == [{"name": "cart"}, {"name": "redis"}]
