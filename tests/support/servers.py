"""Real servers on loopback, and a fresh empty graph on each engine.

`engine_url` runs a test on all three engines, and `server_url` on the two servers. The Bolt server is ArcadeDB,
unless one of the variables in `neo4j_servers` puts Neo4j in its place.
"""

from typing import NamedTuple

import pytest

from hopline.engines.reader import Reader
from hopline.engines.servers import hop_queries
from hopline.engines.servers.server_reader import ServerReader
from hopline.graph.internals import runtime_of
from hopline.traversal import view
from tests.support.graphs import edge
from tests.support.neo4j_servers import IS_NEO4J, Neo4jPool
from tests.support.server_processes import ArcadeServer, FalkorServer

# With `--dist loadgroup`, each server starts in one worker only.
ON_FALKORDB = pytest.mark.xdist_group("falkordb")
ON_BOLT = pytest.mark.xdist_group("bolt")
SERVERS = [pytest.param("falkordb", marks=ON_FALKORDB), pytest.param("bolt", marks=ON_BOLT)]
NEO4J_ONLY = pytest.mark.skipif(not IS_NEO4J, reason="needs Neo4j: make test-neo4j")
ENGINES = ["ladybug", *SERVERS]

CHAIN = [edge(f"s{number + 1}", f"s{number}") for number in range(4)]

_OF_THE_MOMENT = ("elapsed_ms", "graph_version", "loaded_at", "now")


def timeless(result):
    """A result without what depends on when, and after how many loads, it was made."""

    def kept(value):
        if isinstance(value, dict):
            return {name: kept(item) for name, item in value.items() if name not in _OF_THE_MOMENT}
        return [kept(item) for item in value] if isinstance(value, list) else value

    return kept(result.model_dump(mode="json"))


def before_hop(monkeypatch, number, action):
    """Runs the action in mid-walk."""
    hop, made = hop_queries.hop, []

    def counting(*arguments):
        made.append(arguments)
        if len(made) == number:
            action()
        return hop(*arguments)

    monkeypatch.setattr(hop_queries, "hop", counting)
    hop_by_hop(monkeypatch)


def hop_by_hop(monkeypatch):
    monkeypatch.setattr(ServerReader, "read_ahead", Reader.read_ahead)


class SentRead(NamedTuple):
    selects: list
    parameters: dict
    rows: list


def spy_on_reads(graph, monkeypatch):
    """The list that every read of the graph's server is added to from now on."""
    connection, seen = runtime_of(graph).owned_tenant("read").facts._connections.reader, []
    read = connection.read

    def spying(selects, parameters, *others, **options):
        seen.append(SentRead(selects, dict(parameters), read(selects, parameters, *others, **options)))
        return seen[-1].rows

    monkeypatch.setattr(connection, "read", spying)
    return seen


def pytest_itemcollected(item):
    """So that `-k bolt` picks every test that needs that server, whatever its name."""
    item.extra_keyword_matches.update(mark.args[0] for mark in item.iter_markers("xdist_group"))


@pytest.fixture(autouse=True)
def patience_with_servers(request, monkeypatch):
    """A Java server that has just started, on a busy machine, may take seconds to plan one statement."""
    if request.node.get_closest_marker("xdist_group") in (ON_FALKORDB.mark, ON_BOLT.mark):
        monkeypatch.setattr(view, "DEFAULT_SECONDS", 120)


@pytest.fixture(scope="session")
def falkordb_server(tmp_path_factory):
    with FalkorServer(tmp_path_factory.mktemp("falkordb")) as server:
        yield server


@pytest.fixture(scope="session")
def bolt_server(tmp_path_factory):
    with (Neo4jPool if IS_NEO4J else ArcadeServer)(tmp_path_factory.mktemp("bolt")) as server:
        yield server


def _fresh_graphs(request, tmp_path_factory):
    made = []

    def fresh(engine):
        if engine == "ladybug":
            return str(tmp_path_factory.mktemp("store"))
        server = request.getfixturevalue(f"{engine}_server")
        made.append((server, server.fresh()))
        return made[-1][1]

    yield fresh
    for server, url in made:
        server.discard(url)


fresh_graph = pytest.fixture(name="fresh_graph")(_fresh_graphs)
"""`fresh_graph("falkordb")` is the address of an empty graph, which goes when the test ends."""
fresh_module_graph = pytest.fixture(name="fresh_module_graph", scope="module")(_fresh_graphs)


@pytest.fixture(params=ENGINES)
def engine_name(request):
    return request.param


@pytest.fixture
def engine_url(engine_name, fresh_graph):
    return fresh_graph(engine_name)


@pytest.fixture(params=SERVERS)
def server_name(request):
    return request.param


@pytest.fixture
def server(server_name, request):
    return request.getfixturevalue(f"{server_name}_server")


@pytest.fixture
def server_url(server_name, fresh_graph):
    return fresh_graph(server_name)
