from dataclasses import replace

import pytest

from hopline import HoplineError, check_cypher
from hopline.core.schema import KindSummary, Schema, Triple

SCHEMA = Schema(
    {
        "Service": KindSummary(3, {"name": "text", "tier": "number"}),
        "Team": KindSummary(1, {"name": "text", "chat": "text"}),
    },
    {
        Triple("Service", "DEPENDS_ON", "Service"): KindSummary(2, {"weight": "number"}),
        Triple("Team", "OWNS", "Service"): KindSummary(2),
    },
)


@pytest.mark.parametrize(
    ("query", "says"),
    [
        ("MATCH (s:Servce) RETURN s", "no label Servce. Did you mean Service?"),
        ("MATCH (s) WHERE s:team RETURN s", "Did you mean Team?"),
        ("MATCH ()-[:OWNS|DEPEND_ON]->() RETURN 1", "Did you mean DEPENDS_ON?"),
        ("MATCH (n:OWNS) RETURN n", "goes in square brackets"),
        ("MATCH (s:Service {teir: 1}) RETURN s", "Did you mean tier?"),
        ("MATCH (s:Service) WITH s AS x RETURN x.chat", "It is a property of (Team)."),
        ("MATCH (s:Service) WITH collect(s) AS all UNWIND all AS x RETURN x{.chat}", "No Service node has"),
        ("MATCH p = ()-->() RETURN [n IN nodes(p) | n.nme]", "Did you mean name?"),
        (
            "MATCH ()-[r:DEPENDS_ON*1..2]->() WHERE all(e IN r WHERE e.wieght > 1) RETURN 1",
            "Did you mean weight?",
        ),
        ("CALL { MATCH (t:Team) RETURN t } RETURN t.tier", "No Team node has"),
        (
            "MATCH (:Team)-[:DEPENDS_ON]-(:Service) RETURN 1",
            "It has: (Service)-[DEPENDS_ON]->(Service), (Team)",
        ),
    ],
)
def test_an_unknown_name_is_refused_with_real_ones(query, says):
    assert says in check_cypher(query, SCHEMA).reason


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (n:Team) WITH count(n) AS c MATCH (n)-[:DEPENDS_ON]->() RETURN n.tier",
        "MATCH (n:Team) CALL { MATCH (n)<-[:OWNS]-() RETURN n.tier AS tier } RETURN tier",
        "MATCH (n:Team) RETURN n.chat AS x UNION MATCH (n) RETURN n.tier AS x",
        "MATCH (n) WHERE (n:Team)-->() OR (n:Service)<--() RETURN n.tier, n.chat",
        "MATCH (n) OPTIONAL MATCH (n:Team)-->() RETURN n.tier",
        "MATCH (n:Team) RETURN [n IN [{a: 1}] | n.a], {b: 1}.b, n.chat.length, [1][n.chat:2]",
        "MATCH (n:!Team) RETURN n.tier, n.__key",
        "MATCH (t:Team)-[:DEPENDS_ON*0..2]->(x) RETURN x",
        "MATCH (r:_HoplineRecord) RETURN r.body",
    ],
)
def test_a_query_that_fits_is_left_alone(query):
    verdict = check_cypher(query, SCHEMA)
    assert (verdict.reason, verdict.query, verdict.repairs) == (None, query, ())


@pytest.mark.parametrize(
    ("given", "turned"),
    [
        ("(s:Service)-[:OWNS]->(t)", "(s:Service)<-[:OWNS]-(t)"),
        ("(t:Team) < - /* <- */ - (s:Service)", "(t:Team)  - /* <- */ -> (s:Service)"),
        ("(s)-->(t), (t:Team)", "(s)<--(t), (t:Team)"),
        ("(s:Service)-[:OWNS|DEPENDS_ON*1..3]->(t:Team)", "(s:Service)<-[:OWNS|DEPENDS_ON*1..3]-(t:Team)"),
    ],
)
def test_an_arrow_that_fits_only_the_other_way_is_turned(given, turned):
    verdict = check_cypher(f"MATCH {given} RETURN '->'", SCHEMA)
    assert verdict.query == f"MATCH {turned} RETURN '->'"
    assert len(verdict.repairs) == 1


def test_a_sampled_schema_warns_of_properties_and_arrows_but_still_knows_every_label():
    sampled, query = replace(SCHEMA, complete=False), "MATCH (s:Service)-[:OWNS]->(:Team) RETURN s.teir"
    verdict = check_cypher(query, sampled)
    assert (verdict.allowed, verdict.query) == (True, query)
    assert "turning the arrow" in verdict.warnings[0]
    assert "Did you mean tier?" in verdict.warnings[1]
    assert not check_cypher("MATCH (s:Servce) RETURN s", sampled)


def test_triples_say_nothing_of_properties():
    assert check_cypher("MATCH (a:A) RETURN a.anything", [("A", "R", "B")])
    with pytest.raises(HoplineError, match="triples"):
        check_cypher("RETURN 1", [("A", "R")])
