"""The guard on public queries. Their labels, and a plain search for write clauses, are the oracle."""

import csv
import json
import re

from hopline import check_cypher

WRITE_CLAUSE = re.compile(r"\b(CREATE|MERGE|SET|DELETE|REMOVE)\b")


def json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def csv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_guard_cases(corpus):
    cases = json_lines(corpus / "cases/cypher-guard.jsonl")
    assert [check_cypher(case["query"]).allowed for case in cases] == [c["expect"] == "allow" for c in cases]


def test_tck_writes_are_refused_and_its_reads_allowed(corpus):
    rows = json_lines(corpus / "data/tck/queries.jsonl")
    writes = {row["query"] for row in rows if row["has_side_effects"] or WRITE_CLAUSE.search(row["query"])}
    reads = [row["query"] for row in rows if not row["expects_error"] and row["query"] not in writes]
    assert len(writes) > 200
    assert len(reads) > 900
    assert [query for query in writes if check_cypher(query, allow=["test.*"])] == []
    assert [query for query in reads if not check_cypher(query, allow=["test.*"])] == []


def test_model_written_queries_are_allowed(corpus):
    rows = csv_rows(corpus / "data/text2cypher/text2cypher_gpt4turbo.csv")
    valid = [row["cypher"] for row in rows if row["syntax_error"] == "False"]
    queries = [query for query in valid if not re.search(r"\b(apoc|gds)\.", query)]
    refused = [query for query in queries if not check_cypher(query)]
    assert len(refused) <= len(queries) / 1000
    assert all("(SELECT " in query for query in refused)


def test_direction_cases(corpus):
    rows = csv_rows(corpus / "data/cypher-direction/examples.csv")
    assert len(rows) == 74
    for row in rows:
        triples = [triple.split(", ") for triple in re.findall(r"\((.*?)\)", row["schema"])]
        verdict = check_cypher(row["statement"], triples)
        assert (verdict.query if verdict.allowed else "") == row["correct_query"]
