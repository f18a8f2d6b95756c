"""What attaching to a graph that plain Cypher made costs: in statements, and by Neo4j's own PROFILE."""

import random
from itertools import product
from urllib.parse import urlsplit

import pytest
from neo4j import GraphDatabase

import hopline
from hopline.core.names import fold
from hopline.engines.servers import hops_ahead
from hopline.engines.servers.foreign_names import lower_forms
from hopline.engines.servers.name_pieces import first_pieces, inner_pieces
from hopline.graph.internals import runtime_of
from tests.support.graphs import edge, in_memory, names, store
from tests.support.neo4j_servers import IS_NEO4J
from tests.support.servers import CHAIN, NEO4J_ONLY, ON_BOLT, spy_on_reads, timeless

LABELS = 30
PEOPLE = 8_000


def test_the_first_call_and_a_lookup_stay_small_on_many_labels(server, server_url, monkeypatch):
    nodes = [f"(n{at}:Kind{at} {{id: {at}, name: 'Thing {at}'}})" for at in range(LABELS)]
    edges = [f"(n{at})-[:LINK{at}]->(n{(at + 1) % LABELS})" for at in range(LABELS)]
    server.run(server_url, f"CREATE {', '.join(nodes + edges)}")
    with hopline.connect(server_url) as graph:
        sent = spy_on_reads(graph, monkeypatch)
        assert len(graph.call("schema").values["relations"]) == LABELS
        assert len(sent) <= 10
        for text, most_bytes in (("Thing 7", 2_500), ("Kind7:7", 500)):
            sent.clear()
            assert runtime_of(graph).toolbox().view().resolve(text).ref.id == "Kind7:7"
            assert sum(len(select.match) for read in sent for select in read.selects) < most_bytes
        assert graph.call("describe", entity="THING_7").values["entity"]["id"] == "Kind7:7"


def test_an_exact_match_hides_no_namesake_and_no_usual_spelling_of_another_label(server, server_url):
    server.run(
        server_url, "CREATE (:City {name: 'Paris'}), (:Person {name: 'Paris'}), (:Team {name: 'paris'})"
    )
    server.run(server_url, "CREATE INDEX FOR (n:City) ON (n.name)")
    with hopline.connect(server_url) as graph:
        assert graph.call("describe", entity="Paris").outcome == "ambiguous"
        assert runtime_of(graph).toolbox().view().resolve("Paris", "Team").ref.id == "Team:paris"


def test_a_walk_reads_what_it_reaches_and_no_more(server_url, monkeypatch):
    others = [edge(f"t{number}", f"t{number + 1}") for number in range(200)]
    with store(server_url, (), [*CHAIN, *others]) as graph:
        graph.call("impact", entity="s1")
        sent = spy_on_reads(graph, monkeypatch)
        assert graph.call("impact", entity="s0").total == 4
    assert max(len(read.rows) for read in sent) < 10
    if IS_NEO4J and server_url.startswith("bolt"):
        # The name, the whole walk, and the hops' sources. The others only check the graph's version.
        assert len([read for read in sent if "turn" not in read.parameters]) == 3


@ON_BOLT
@NEO4J_ONLY
def test_hops_that_are_read_ahead_agree_with_the_embedded_store(fresh_graph, monkeypatch):
    # So small that some walks outgrow it at their first hop, some later, and some never.
    monkeypatch.setattr(hops_ahead, "_MOST_EDGES_A_HOP", 5)
    chance = random.Random(4)
    edges = [edge(f"s{chance.randrange(30)}", f"s{int(30 * chance.random() ** 2)}") for _ in range(55)]
    with store(fresh_graph("bolt"), (), edges) as graph, in_memory((), edges) as reference:
        for entity, depth in product(sorted({each.target.key for each in edges}), (2, 6)):
            found, expected = (each.call("impact", entity=entity, depth=depth) for each in (graph, reference))
            assert timeless(found) == timeless(expected)


def test_the_pieces_that_an_index_is_asked_for_miss_no_spelling():
    chance = random.Random(0)
    drawn = ("".join(chance.choices("aAsSßkéÉжЖΣσςi17語 _-.", k=chance.randint(1, 9))) for _ in range(2_000))
    for stored in ("ß11", "sß11", *drawn):
        for typed in (stored.upper(), stored.lower(), fold(stored), stored.replace("_", " ")):
            # The server can't fold, so this is the most that a scan would match.
            if fold(typed) == fold(stored) and stored.lower().replace("ß", "ss") == stored.casefold():
                starts, inner = first_pieces(lower_forms([typed])), inner_pieces([fold(typed)])
                assert starts is None or stored.startswith(tuple(starts)), typed
                assert inner is None or any(piece in stored for piece in inner), typed


@pytest.fixture(scope="module")
def people(bolt_server, fresh_module_graph):
    url = fresh_module_graph("bolt")
    for statement in (
        f"UNWIND range(1, {PEOPLE}) AS i CREATE (:Person {{id: i, name: 'Member ' + i, badge: i}})"
        "-[:OWNS]->(:Host {hostname: 'web-' + i})",
        "MATCH (p:Person {id: 5}) CREATE (:Person {id: 0, name: 'Ada Lovelace'})-[:KNOWS]->(p)",
        "MATCH (h:Host {hostname: 'web-5'}) CREATE (:Host {hostname: 'Gateway_EU'})-[:CALLS]->(h)",
        "CREATE CONSTRAINT FOR (n:Person) REQUIRE n.id IS UNIQUE",
        "CREATE INDEX FOR (n:Person) ON (n.name)",
        "CREATE INDEX FOR (n:Person) ON (n.badge)",
        "CREATE TEXT INDEX FOR (n:Person) ON (n.name)",
        "CREATE TEXT INDEX FOR (n:Host) ON (n.hostname)",
        "CALL db.awaitIndexes()",
    ):
        bolt_server.run(url, statement)
    with hopline.connect(url) as graph:
        graph.call("schema")
        yield url, graph


def database_hits(url, reads):
    def hits(operator):
        return operator.get("dbHits", 0) + sum(map(hits, operator.get("children", ())))

    address, total = urlsplit(url), 0
    with GraphDatabase.driver(
        f"bolt://{address.hostname}:{address.port}",
        auth=(address.username, address.password),
        notifications_min_severity="OFF",
    ) as driver:
        for read in reads:
            for select in read.selects:
                profiled = f"PROFILE {select.match} RETURN {select.projection()}"
                total += hits(
                    driver.execute_query(
                        profiled, read.parameters, database_=address.path[1:]
                    ).summary.profile
                )
    return total


@ON_BOLT
@NEO4J_ONLY
@pytest.mark.parametrize(
    ("tool", "arguments", "found"),
    [
        ("impact", {"entity": "web-5"}, ["Gateway_EU", "Member 5", "Ada Lovelace"]),
        ("impact", {"entity": "Person:5"}, ["Ada Lovelace"]),
        ("describe", {"entity": "ada_lovelace"}, ["Member 5"]),
        ("describe", {"entity": "gateway eu"}, ["web-5"]),
        ("find", {"text": "LOVELACE"}, ["Ada Lovelace"]),
        ("find", {"text": "way-e", "label": "Host"}, ["Gateway_EU"]),
        ("follow", {"start": {"label": "Person", "where": {"badge": 7}}}, ["Member 7"]),
        ("follow", {"start": {"label": "Person", "where": {"name": "Member 7"}}}, ["Member 7"]),
    ],
)
def test_neo4j_scans_no_label_that_has_an_index(people, monkeypatch, tool, arguments, found):
    url, graph = people
    sent = spy_on_reads(graph, monkeypatch)
    assert names(graph.call(tool, **arguments)) == found
    assert database_hits(url, sent) < PEOPLE / 10
