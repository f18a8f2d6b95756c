"""What only a server has: tenants as graphs, passwords, a budget on what is fetched, and ways to fail."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

import hopline
from hopline.core.errors import EngineError
from hopline.engines.servers import hops_ahead, server_reader
from tests.support.graphs import edge, node, source, store, write
from tests.support.neo4j_servers import IS_NEO4J, JARS, Neo4jServer
from tests.support.server_processes import HOST, PASSWORD, ArcadeServer, FalkorServer, free_port, wait_until
from tests.support.servers import CHAIN, before_hop, hop_by_hop, spy_on_reads


def test_tenants_see_only_their_own_even_when_written_at_once(server, server_name, server_url):
    if server_name == "bolt" and IS_NEO4J:
        pytest.skip("Neo4j Community has one database")
    tenants = ["default", "acme", "acme-eu"]
    for tenant in tenants[1:] if server_name == "bolt" else ():
        server.add_database(f"{urlsplit(server_url).path[1:]}--{tenant}")

    def load_and_list(tenant):
        with store(server_url, [node(tenant)], tenant=tenant) as graph:
            return [row["name"] for row in graph.call("sample").rows]

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(load_and_list, tenants)) == [[tenant] for tenant in tenants]
    with hopline.connect(server_url + "--{tenant}", tenant="acme") as graph:
        assert graph.call("sample").rows[0]["name"] == "acme"
    with (
        hopline.connect(server_url, tenant="other") as graph,
        pytest.raises(hopline.HoplineError, match="--other"),
    ):
        graph.call("sample")


@pytest.mark.parametrize("tenant", ["Acme", "a_b", "x" * 60])
def test_a_tenant_that_neo4j_cant_hold_apart_is_refused(tenant):
    with pytest.raises(hopline.HoplineError, match="Choose another name"):
        hopline.connect(f"bolt://{HOST}:{free_port()}/estate", tenant=tenant).call("schema")


def test_hidden_data_never_leaves_the_server_and_a_hop_is_one_query(server_url, monkeypatch):
    nodes = [node(f"s{number}", open=True, note="classified-note") for number in range(5)] + [
        node("classified-node")
    ]
    edges = [*CHAIN, edge("classified-node", "s0"), edge("s4", "s0", why="classified-edge")]
    rules = {"nodes": [{"where": {"open": True}}], "edges": [{"where": {"why": {"exists": False}}}]}
    config = {"principals": {"guest": rules | {"hide_properties": ["note"]}}}
    with store(server_url, nodes, edges, config=config) as graph:
        graph.call("schema")
        seen = spy_on_reads(graph, monkeypatch)
        assert graph.call("impact", entity="s0", principal="guest").total == 4
        earlier = len(seen)
        hop_by_hop(monkeypatch)
        assert graph.call("impact", entity="s0", principal="guest").total == 4
        from_known_nodes = [read for read in seen[earlier:] if read.selects[0].match.startswith("UNWIND")]
        walked = [read.rows for read in from_known_nodes if "id(b)" in read.selects[0].columns]
        assert list(map(len, walked)) == [1, 1, 1, 1, 0]
        for tool, arguments in [
            ("describe", {"entity": "s0"}),
            ("sample", {}),
            ("find", {"text": "classifed"}),
        ]:
            graph.call(tool, principal="guest", **arguments)
        assert "classified" not in str([read.rows for read in seen])


def test_past_the_budget_a_walk_stops_fetching_and_algorithms_say_what_they_did(
    server_name, server_url, monkeypatch
):
    monkeypatch.setattr(server_reader, "SERVER_NODE_BUDGET", 10)
    monkeypatch.setattr(hops_ahead, "_MOST_EDGES_A_HOP", 5)
    edges = [edge(f"s{number}", "hub") for number in range(100, 200)] + [edge("hub", "db"), edge("x", "y")]
    config = {
        "limits": {"nodes": 10},
        "principals": {"guest": {"nodes": [{"label": "Service"}], "edges": [{}]}},
    }
    with store(server_url, (), edges, config=config) as graph:
        seen = spy_on_reads(graph, monkeypatch)
        result = graph.call("impact", entity="hub")
        assert (result.total, result.total_exact, result.reason) == (9, False, "node_limit")
        assert max(len(read.rows) for read in seen) == 51
        listed = graph.call("sample", limit=3)
        assert (listed.total, [row["name"] for row in listed.rows]) == (104, ["db", "hub", "s100"])

        calls = [
            ("rank", {}),
            ("rank", {"method": "betweenness"}),
            ("clusters", {"method": "weak"}),
            ("clusters", {}),
        ]
        assert {graph.call(tool, principal="guest", **arguments).outcome for tool, arguments in calls} == {
            "refused"
        }
        results = [graph.call(tool, **arguments) for tool, arguments in calls]
        if server_name == "bolt":
            assert {result.outcome for result in results} == {"refused"}
            return
        results.append(graph.call("path", source="hub", target="s150", count=2))
        assert [result.message for result in results if "FalkorDB's own" not in result.message] == []
        assert {row["name"] for row in results[0].rows[:2]} == {"hub", "db"}
        assert results[1].rows[0]["name"] == "hub"
        assert [row["size"] for row in results[2].rows] == [102, 2]
        assert [[hop["source"] for hop in row["path"]] for row in results[4].rows] == [["s150"]]


def test_a_load_in_mid_call_never_gives_a_mixed_answer_that_looks_whole(server_url, monkeypatch):
    with store(server_url, (), CHAIN) as graph, hopline.connect(server_url) as other:
        before_hop(
            monkeypatch, 3, lambda: write(other, source([edge("early", "s0"), edge("late", "s3")], "more"))
        )
        result = graph.call("impact", entity="s0")
    assert result.total == 6 or not result.total_exact


@pytest.fixture
def own_server(server_name, tmp_path):
    durable = ("--appendonly", "yes", "--appendfsync", "always")
    make = (
        FalkorServer(tmp_path, *durable, password=PASSWORD)
        if server_name == "falkordb"
        else (Neo4jServer if JARS else ArcadeServer)(tmp_path)
    )
    with make as server:
        yield server


def test_a_server_that_refuses_freezes_dies_or_restarts(own_server, monkeypatch, caplog):
    hop_by_hop(monkeypatch)
    url = own_server.fresh()
    with pytest.raises(EngineError, match="refused the user name or password") as refusal:
        hopline.connect(url.replace(PASSWORD, "wrong/pass@word")).call("schema")
    assert "wrong" not in str(refusal.value)

    for prefix in ("FALKORDB", "NEO4J"):
        monkeypatch.setenv(f"{prefix}_PASSWORD", PASSWORD)
    with store(url.replace(f":{PASSWORD}", ""), (), CHAIN) as graph:
        assert graph.call("impact", entity="s0").total == 4

        with hopline.connect(url, config={"limits": {"seconds": 1}}) as hurried:
            wait_until(lambda: hurried.call("impact", entity="s0").total_exact)
            before_hop(monkeypatch, 3, own_server.freeze)
            result = hurried.call("impact", entity="s0")
            assert (result.reason, result.total_exact) == ("timeout", False)
            with pytest.raises(EngineError, match="no answer within 2 s"):
                hurried.call("schema")
        own_server.thaw()
        assert graph.call("impact", entity="s0").total == 4

        before_hop(monkeypatch, 3, own_server.kill)
        with pytest.raises(EngineError, match="can't be reached") as lost:
            graph.call("impact", entity="s0")
        own_server.start()
        result = graph.call("impact", entity="s0")
        assert (result.total, result.total_exact) == (4, True)
    assert PASSWORD not in f"{lost.value} {caplog.text}"


@pytest.mark.parametrize("scheme", ["falkor", "bolt", "neo4j"])
def test_a_server_that_is_down_gives_one_clear_error(scheme):
    port = free_port()
    with pytest.raises(EngineError, match=f"^{scheme}://{HOST}:{port}/estate can't be reached") as error:
        hopline.connect(f"{scheme}://me:{PASSWORD}@{HOST}:{port}/estate").call("schema")
    assert PASSWORD not in str(error.value)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        (f"falkor://{HOST}:1", "HOST:PORT/GRAPH"),
        (f"falkor://{HOST}:1/g?password={PASSWORD}", "nothing after the graph"),
        (f"bolt://me:{PASSWORD}/g", "needs a host, and a port"),
        ("neo4j:///g", "needs a host"),
        ("falcor://g", "Did you mean falkor"),
    ],
)
def test_a_wrong_address_says_why_without_quoting_itself(url, cause):
    with pytest.raises(hopline.HoplineError, match=cause) as error:
        hopline.connect(url).call("schema")
    assert PASSWORD not in str(error.value)


@pytest.mark.xdist_group("bolt")
def test_routing_and_a_second_login_for_reads(fresh_graph, monkeypatch):
    url = fresh_graph("bolt").replace("bolt://", "neo4j://")
    monkeypatch.setenv("NEO4J_READ_USERNAME", urlsplit(url).username)
    monkeypatch.setenv("NEO4J_READ_PASSWORD", urlsplit(url).password)
    with store(url, (), CHAIN) as graph:
        write(graph, source([edge("new", "s0")], "more"))
        assert graph.call("impact", entity="s0").total == 5
    monkeypatch.setenv("NEO4J_READ_PASSWORD", "wrong")
    with pytest.raises(EngineError, match="refused the user name or password"):
        hopline.connect(url).call("schema")
