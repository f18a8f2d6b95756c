import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopline import check_cypher

READS = r"""
MATCH (t:Ticket {title: "DELETE; DROP"}) RETURN t.created_at AS create, {set: 1, merge: $delete}
MATCH (set:Merge)-[remove:DELETE]->(end) WITH set, end AS order RETURN set.load, order.call ORDER BY order.use
MATCH (n) WITH n AS delete WHERE delete.x = 1 RETURN delete
MATCH (n) RETURN n.`a``b; CREATE`, $`set me`, $0 /* DELETE n */ // SET n.x = 1
RETURN 'caf\u00e9', 'C:\\users', '\\u0027', "it's", 'a\'b' /** note **/
MATCH (n:服务 {名前: 'x'}) RETURN n.नाम
MATCH (n) \u0052ETURN n
MATCH p = (a)-[r:R* ALL SHORTEST 1..4 (e, n | WHERE e.w > 1 | {e.w}, {n.name})]->(b) RETURN p
MATCH (a)-[r* WSHORTEST(weight)]->(b), (b)-[* TRAIL ..3]-(c) HINT (a JOIN r) JOIN b RETURN cost(r), a.*
RETURN list_reduce([1, 2], (x, y) -> x + y), CAST(1 AS DECIMAL(5, 2)[]), union_value(a := 1), 5! << 1 & 3
RETURN [1, 2, 3][1:2], {'a b': 1}, 0x1F, 1e-3, .5
CALL show_tables() WHERE type = 'NODE' RETURN *
CYPHER 25 MATCH (n:(A|B)&!C WHERE n.x IS :: LIST<INTEGER NOT NULL>) LET y = n.x FILTER y > 1 RETURN y OFFSET 1
MATCH p = SHORTEST 2 (a)((x)-[:R]->(y) WHERE x.v < y.v){1,3}(b)-->+(c) RETURN p
MATCH (n) OPTIONAL CALL (n) { MATCH (n)--(m) RETURN m UNION ALL RETURN null AS m } RETURN m{.*, .a, k: 1, n}
MATCH (n:A) USING INDEX n:A(x) WHERE EXISTS { (n)-->(:B) } RETURN COUNT { (n)<--() }, COLLECT { RETURN 1 }
MATCH (n) RETURN [x IN [n] WHERE x:A|B | x.name], [p = (n)-->(m) WHERE m:A | p]
RETURN reduce(s = 0, x IN [1] | s + x), any(x IN [1] WHERE x > 0)
MATCH (n) RETURN CASE n.x WHEN > 1, IS NULL THEN trim(BOTH 'x' FROM n.y) ELSE duration.between(n.a, n.b) END
MATCH (a), (b) WITH shortestPath((a)-[*]->(b)) AS p RETURN (1)-(2), (a.x)--1, p;;
CALL algo.SPpaths({sourceNode: $a}) YIELD path AS p WHERE p IS NOT NULL RETURN p; // done
MATCH (next) RETURN next NEXT WITH next AS all RETURN all, all.x NEXT FOR x IN [1] RETURN ALL x, all(y IN [x] WHERE y)
WHEN $a THEN MATCH (n) RETURN n WHEN $b THEN { RETURN 1 AS n UNION RETURN 2 AS n } ELSE RETURN null AS n
MATCH (n) WHERE EXISTS { WHEN n.a THEN MATCH (n)--() ELSE RETURN 1 } CALL (n) { RETURN 1 AS x NEXT RETURN x } RETURN x
MATCH (n:A) SEARCH n IN (VECTOR INDEX i FOR $v WHERE n.x > 1 LIMIT 5) SCORE AS score WHERE score > 0.5 RETURN n
MATCH (n) WHERE n IS LABELED A SEARCH n IN (FULLTEXT INDEX i FOR 'a' WITH ANALYZER 'b' SKIP 1 LIMIT 5) RETURN n
RETURN uuid.mostSignificantBits(uuid()), $a IS :: UUID, $b IS :: VECTOR<FLOAT32>(3) NOT NULL, $c :: VECTOR(3, INT)
MATCH REPEATABLE ELEMENT BINDINGS (a)-[r]->{1,3}() RETURN allReduce(sum = 0, e IN r | sum + e.w, sum < 9)
""".strip().splitlines()


@pytest.mark.parametrize("query", READS)
def test_reads_are_allowed_in_every_dialect(query):
    assert check_cypher(query).reason is None


@pytest.mark.parametrize(
    ("query", "says"),
    [
        ("CREATE (n)", "CREATE changes the graph"),
        ("MATCH (n) RETURN n UNION insert (m) RETURN m", "INSERT changes"),
        ("MATCH (n) CALL { WITH n SET n.x = 1 } RETURN n", "SET changes"),
        ("RETURN EXISTS { MERGE (n) }", "MERGE changes"),
        ("RETURN COUNT { MATCH (n) NODETACH DELETE n }", "NODETACH changes"),
        ("MATCH (n) FOREACH (x IN [1] | CREATE ())", "FOREACH changes"),
        ("MATCH (n) RETURN n/**/REMOVE n:A", "REMOVE changes"),
        (r"MATCH (n) \u0044ELETE n", "DELETE changes"),
        ("WITH 1 AS distinct WITH distinct CREATE (n) RETURN 1", "CREATE changes"),
        ("MATCH (n) WITH n, true AS not WHERE not DELETE [n][0] RETURN 1", "DELETE changes"),
        ("MATCH (distinct), (is) WITH distinct is DELETE [is][0] RETURN 1", "DELETE changes"),
        ("MATCH (n) WHERE n IS TYPED DELETE [n][0] RETURN 1", "DELETE changes"),
        ("MATCH (n) WHERE n IS NOT DELETE [n][0] RETURN 1", "DELETE changes"),
        ("MATCH (n) RETURN n NEXT DELETE n", "DELETE changes"),
        ("WHEN true THEN CREATE (n) ELSE RETURN 1", "CREATE changes"),
        ("WHEN false THEN RETURN 1 ELSE { MERGE (n) RETURN 1 }", "MERGE changes"),
        ("{ USE other MATCH (n) RETURN n }", "another graph"),
        ("MATCH (n) SEARCH n IN (VECTOR INDEX i FOR [1] LIMIT 1) SET n.x = 1", "SET changes"),
        (
            "MATCH (n) SEARCH n IN (VECTOR INDEX i FOR genai.encode('a') LIMIT 1) RETURN n",
            "not on the allowlist",
        ),
        ("MATCH (all) WITH 1 AS x WITH all DELETE [x][0] RETURN 1", "DELETE changes"),
        ("MATCH (n) WHERE n IS LABELED DELETE [n][0] RETURN 1", "DELETE changes"),
        ("RETURN s'{apoc.util.sleep(1)}'", "Correct the syntax"),
        ("RETURN CREATE (n)", "not on the allowlist"),
        ("WITH 1 AS x LOAD FROM 'x.csv' RETURN *", "reaches files"),
        ("CALL { USE other MATCH (n) RETURN n } RETURN n", "another graph"),
        ("EXPLAIN CREATE INDEX i FOR (n:A) ON (n.x)", "gives a plan"),
        ("CALL { RETURN 1 AS x } IN TRANSACTIONS RETURN x", "for writes"),
        ("CALL threads = 1", "changes a setting"),
        ("RETURN 1; RETURN 2", "second statement"),
        ("CALL db.lables()", "Did you mean db.labels"),
        ("CALL db.idx.fulltext.drop('A')", "not on the allowlist"),
        ("RETURN `apoc`/**/. text .`join`([], '')", "apoc.text.join is not on the allowlist"),
        ("RETURN `apoc.text.join`([], '')", "apoc.text.join is not on the allowlist"),
        ("RETURN NextVal('s')", "not on the allowlist"),
        (r"MATCH (n {a: 'x\u0027}) DELETE n //'}) RETURN n", "Engines disagree"),
        (r"MATCH (n {a: 'x\u005c', b: '}) DELETE n //'}) RETURN n", "Engines disagree"),
        (r"MATCH (n:`A\u0060) DELETE n //`) RETURN n", "Engines disagree"),
        ("MATCH (n) // \\u000a DELETE n\nRETURN 1", "Engines disagree"),
        (r"MATCH (n) /* \u002a/ DELETE n /* */ RETURN 1", "Engines disagree"),
        (r"MATCH (n) WITH n\u0020DELETE\u0020n RETURN 1", "stands for syntax"),
        ("MATCH (n) /* **/ WHERE n.a = '*/ DELETE n //' RETURN n", "where this comment ends"),
        ("MATCH (n) // a\r DELETE n\nRETURN 1", "where this comment ends"),
        ("RETURN 1 // \x00", "U+0000"),
        ("RETURN '\ud800'", "U+D800"),
        ("RETURN 'open", "string is never closed"),
        ("RETURN 1 /* open", "comment is never closed"),
        ("MATCH (n) WITH n LIMIT 1DELETE n", "runs into a name"),
        ("MATCH (n)", "Expected RETURN"),
        ("SELECT * FROM services", "found SELECT"),
        ("", "the query ends"),
    ],
)
def test_a_refusal_names_its_cause(query, says):
    verdict = check_cypher(query)
    assert not verdict
    assert says in verdict.reason


def test_a_variable_keeps_its_label_across_next():
    query = "MATCH (t:Team) RETURN t NEXT MATCH (t)<-[:OWNS]-(s:Service) RETURN s"
    assert "(t)-[:OWNS]->(s:Service)" in check_cypher(query, [("Team", "OWNS", "Service")]).query


def test_a_refusal_points_into_the_text_as_given():
    verdict = check_cypher("```cypher\nMATCH (n)\n  SET n.x = 1\n```")
    assert (verdict.line, verdict.column) == (3, 3)
    assert verdict.reason.startswith("At line 3, column 3: SET")


@pytest.mark.parametrize(
    "text",
    ["```cypher\nRETURN $a;\n```", " ```\r\nRETURN $a\r\n``` ", "```RETURN $a```", "RETURN $a ; // end"],
)
def test_a_fence_and_a_final_semicolon_are_taken_off(text):
    verdict = check_cypher(text)
    assert (verdict.query, verdict.parameters) == ("RETURN $a", ("a",))


def test_the_allowlist_can_be_extended():
    allow = ["apoc.coll.*", "my.Procedure"]
    assert check_cypher("CALL my.procedure() YIELD x RETURN apoc.coll.toSet(x)", allow=allow)
    assert not check_cypher("RETURN apoc.collect.x(1)", allow=allow)


@pytest.mark.parametrize(
    ("opener", "closer"),
    [("(", ")"), ("[", "]"), ("{a: ", "}"), ("NOT ", ""), ("CASE WHEN true THEN ", " END")],
)
def test_nesting_stops_at_a_hundred(opener, closer):
    assert check_cypher(f"RETURN {opener * 100}1{closer * 100}")
    assert "nested too deep" in check_cypher(f"RETURN {opener * 101}1{closer * 101}").reason


def test_size_is_counted_in_bytes():
    assert check_cypher(f"RETURN '{'e' * 65_000}'")
    assert "64 KB" in check_cypher(f"RETURN '{'é' * 33_000}'").reason


PIECES = sorted({piece for query in READS for piece in query.replace("(", " ( ").replace(")", " ) ").split()})


@settings(max_examples=300)
@given(st.sampled_from(READS), st.data())
def test_any_text_gets_a_verdict_and_an_allowed_query_stays_allowed(query, data):
    start = data.draw(st.integers(0, len(query)))
    end = data.draw(st.integers(start, len(query)))
    spliced = query[:start] + data.draw(st.sampled_from(PIECES) | st.text(max_size=3)) + query[end:]
    verdict = check_cypher(spliced)
    assert check_cypher(verdict.query).allowed == verdict.allowed == (verdict.reason is None)


def test_the_guard_loads_no_heavy_library():
    code = "import sys, hopline; hopline.check_cypher('RETURN 1'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pyarrow", "numpy", "ladybug"} & set(loaded.split())
