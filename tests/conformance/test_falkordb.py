"""FalkorDB as it is deployed: with replicas, as a cluster, and with an operator's limits."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import falkordb
import networkx as nx
import pytest
import redis

import hopline
from hopline.core.errors import EngineError
from hopline.engines.servers import server_reader
from tests.support.graphs import edge, node, source, store, write
from tests.support.server_processes import HOST, PASSWORD, FalkorServer, free_port, wait_until
from tests.support.servers import CHAIN, ON_FALKORDB, before_hop

# The official client passes arguments that the Redis client has deprecated.
pytestmark = [ON_FALKORDB, pytest.mark.filterwarnings("ignore::DeprecationWarning:falkordb")]


def reads_on(server):
    return server.send("INFO", "commandstats").get("cmdstat_graph.RO_QUERY", {}).get("calls", 0)


def test_reads_go_to_a_replica_unless_it_is_behind_or_down(tmp_path):
    with (
        FalkorServer(tmp_path / "primary", "--repl-diskless-sync-delay", 0) as primary,
        FalkorServer(tmp_path / "replica", "--replicaof", HOST, primary.port) as replica,
    ):
        wait_until(lambda: replica.send("INFO", "replication")["master_link_status"] == "up")
        config = {"engine": {"replicas": [f"{HOST}:{replica.port}"]}}
        with store(primary.url("g"), (), CHAIN, config=config) as graph:
            wait_until(lambda: graph.call("schema") and reads_on(replica) > 3)
            before = reads_on(primary)
            assert graph.call("impact", entity="s0").total == 4
            assert reads_on(primary) == before
            with hopline.connect(replica.url("g")) as direct:
                assert direct.call("impact", entity="s0").total == 4
                with pytest.raises(EngineError, match="is a replica"):
                    write(direct, source([node("a")], "more"))

            replica.send("REPLICAOF", "NO", "ONE")
            write(graph, source([edge("new", "s0")], "more"))
            assert graph.call("impact", entity="s0").total == 5
            replica.kill()
            assert graph.call("impact", entity="s0").total == 5


def test_tenants_spread_over_a_cluster_of_three(tmp_path):
    with ExitStack() as stack:
        buses = [free_port() for _ in range(3)]
        options = ("--cluster-enabled", "yes", "--cluster-port")
        servers = [stack.enter_context(FalkorServer(tmp_path / str(bus), *options, bus)) for bus in buses]
        for at, server in enumerate(servers):
            server.send("CLUSTER", "ADDSLOTSRANGE", 16384 * at // 3, 16384 * (at + 1) // 3 - 1)
            server.send("CLUSTER", "MEET", HOST, servers[0].port, buses[0])
        wait_until(lambda: all("cluster_state:ok" in server.send("CLUSTER", "INFO") for server in servers))

        tenants = [f"t{number}" for number in range(6)]
        for tenant in tenants:
            store(servers[0].url("estate"), (), [edge(tenant, "db")], tenant=tenant).close()
        for tenant in tenants:
            with hopline.connect(servers[2].url("estate"), tenant=tenant) as graph:
                assert [row["name"] for row in graph.call("impact", entity="db").rows] == [tenant]
                assert graph.call("cypher", query="MATCH (n:Service) RETURN n").total == 2
        assert all(server.send("GRAPH.LIST") for server in servers)


def test_a_user_who_may_only_read_one_graph_can_attach(falkordb_server, fresh_graph):
    url = fresh_graph("falkordb")
    falkordb_server.run(url, "CREATE (:Host {hostname: 'web'})-[:USES]->(:Host {hostname: 'db'})")
    rights = ("on", f">{PASSWORD}", f"~{url.rpartition('/')[2]}", "+graph.ro_query")
    falkordb_server.send("ACL", "SETUSER", "reader", *rights)
    with hopline.connect(url.replace("//", f"//reader:{PASSWORD}@"), config={"writable": True}) as graph:
        assert graph.call("impact", entity="db").total == 1
        assert graph.call("cypher", query="MATCH (n:Host) RETURN n").total == 2
        with pytest.raises(EngineError, match="doesn't allow this user"):
            write(graph, source([node("a")]))


def test_an_operators_limits_cut_nothing_in_silence(tmp_path):
    with FalkorServer(tmp_path) as server:
        server.send("GRAPH.CONFIG", "SET", "RESULTSET_SIZE", 1)
        server.send("GRAPH.CONFIG", "SET", "TIMEOUT_MAX", 4000)
        with store(server.url(), (), [*CHAIN, edge("Team:t", "s0", "OWNS")]) as graph:
            assert graph.call("describe", entity="s1").total == 2
            assert graph.call("sample").total == 6
            assert not graph.call("cypher", query="MATCH (n:Service) RETURN n.name").total_exact


def test_a_restart_in_mid_call_is_survived_or_reported(tmp_path, monkeypatch):
    with FalkorServer(tmp_path) as server, store(server.url(), (), CHAIN) as graph:

        def restart():
            server.kill()
            server.start()

        before_hop(monkeypatch, 2, restart)
        with pytest.raises(EngineError, match="There is no graph"):
            graph.call("impact", entity="s0")
        write(graph, source(CHAIN))
        server.send("SAVE")
        before_hop(monkeypatch, 2, restart)
        result = graph.call("impact", entity="s0")
        assert (result.total, result.total_exact) == (4, True)


def test_callers_who_find_the_queue_full_wait_their_turn(tmp_path):
    tiny_queue = ("THREAD_COUNT", 1, "MAX_QUEUED_QUERIES", 2)
    with (
        FalkorServer(tmp_path, module_options=tiny_queue) as server,
        store(server.url(), (), CHAIN, config={"limits": {"seconds": 120}}) as graph,
    ):

        def call(number):
            if number % 16:
                return graph.call("impact", entity="s0").total
            write(graph, source([node(f"new{number}")], f"more{number}"))
            return 4

        with ThreadPoolExecutor(32) as pool:
            assert list(pool.map(call, range(64))) == [4] * 64
        assert graph.call("find", text="new").total == 4
        assert server.send("INFO", "errorstats")["errorstat_Max"]["count"] > 0


def test_a_queue_that_stays_full_is_named_as_the_cause(fresh_graph, monkeypatch):
    def turn_away(*arguments, **options):
        raise redis.ResponseError("Max pending queries exceeded")

    with store(fresh_graph("falkordb"), (), CHAIN, config={"engine": {"wait_seconds": 0.5}}) as graph:
        monkeypatch.setattr(falkordb.Graph, "ro_query", turn_away)
        with pytest.raises(EngineError, match=r"too busy.*MAX_QUEUED_QUERIES"):
            graph.call("schema")


def test_betweenness_samples_until_it_finds_the_leaders_and_says_that_it_sampled(fresh_graph, monkeypatch):
    # Each gateway lies only on the routes from its own callers, which a sample of 32 mostly misses.
    callers = [40] * 10 + [8] * 100
    pairs = [(f"in{gate}-{n}", f"gate{gate}") for gate, count in enumerate(callers) for n in range(count)]
    pairs += [(f"gate{gate}", f"out{gate}") for gate in range(len(callers))]
    random.Random(1).shuffle(pairs)
    exact = nx.betweenness_centrality(nx.DiGraph(pairs))
    monkeypatch.setattr(server_reader, "SERVER_NODE_BUDGET", 10)
    config = {"limits": {"nodes": 10, "seconds": 60}}
    with store(fresh_graph("falkordb"), (), [edge(*pair) for pair in pairs], config=config) as graph:
        result = graph.call("rank", method="betweenness", limit=10)
    assert {row["name"] for row in result.rows} == set(sorted(exact, key=exact.get)[-10:])
    assert [row["score"] for row in result.rows] == pytest.approx([exact["gate0"]] * 10, rel=0.4)
    assert "Estimated from the routes that start at" in result.message
