"""The engine's own layer, with no guard in front of it."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import ladybug
import pytest

from hopline.core.errors import EngineError, OutOfTime, Refusal
from hopline.engines.ladybug.table_names import DatabaseNaming, TableNaming
from hopline.engines.ladybug.worker import QueryWorker
from tests.support.cypher import folder_contents

NAMING = DatabaseNaming(
    {"Port": TableNaming("Port", key="id", name="code"), "Land": TableNaming("Land", key="iso")}
)
ENDLESS = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")


def write(path, *statements):
    with ladybug.Database(path, max_db_size=1 << 30) as database, ladybug.Connection(database) as connection:
        for statement in statements:
            connection.execute(statement)


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    path = tmp_path_factory.mktemp("foreign") / "ports.lbug"
    write(
        path,
        "CREATE NODE TABLE Port(id INT64 PRIMARY KEY, code STRING, size INT64)",
        "CREATE NODE TABLE Land(iso STRING PRIMARY KEY, size STRING)",
        "CREATE NODE TABLE Hidden(id INT64 PRIMARY KEY)",
        "CREATE REL TABLE LINK(FROM Port TO Port, FROM Land TO Port, km INT64)",
        "CREATE (:Land {iso: 'NZ', size: 'small'})-[:LINK]->(:Port {id: 1, code: 'AKL', size: 7})"
        "-[:LINK {km: 480}]->(:Port {id: 2, code: 'WLG'}), (:Hidden {id: 1})",
    )
    (path.parent / "private.csv").write_text("secret\nvalue\n")
    return path


@pytest.fixture(scope="module")
def run(database):
    with closing(QueryWorker(memory_bytes=256 << 20)) as worker:
        yield lambda text, timeout=30, max_rows=10, path=database, **parameters: worker.run(
            path, text, parameters, timeout=timeout, max_rows=max_rows, naming=NAMING
        )


def test_an_edge_has_its_ends_by_name_and_in_its_stored_direction(run):
    [[edge]] = run("MATCH (:Port {code: 'WLG'})-[r]-() RETURN r").rows
    assert (edge.source.id, edge.source.name, edge.type, edge.target.name) == ("Port:1", "AKL", "LINK", "WLG")
    assert edge.properties == {"km": 480}


def test_a_path_across_tables_keeps_each_property_in_its_own_type(run):
    [[path, edges]] = run("MATCH p = (:Port {code: 'WLG'})<-[r*2]-() RETURN p, r").rows
    assert [(node.name, node.properties.get("size")) for node in path.nodes] == [
        ("WLG", None),
        ("AKL", 7),
        ("NZ", "small"),
    ]
    assert edges == path.edges


def test_an_optional_match_that_finds_nothing_is_null(run):
    assert run("MATCH (n:Land) OPTIONAL MATCH p = (n)<-[r]-(m) RETURN p, r, m").rows == [[None] * 3]


def test_a_table_that_is_not_shown_is_matched_only_by_name(run):
    found = run("MATCH (n) RETURN count(*)")
    assert (found.columns, found.rows) == (["count(*)"], [[3]])
    assert run("MATCH (n:Hidden) RETURN count(*)").rows == [[1]]


def test_keywords_can_be_names(run):
    assert run("MATCH (end:Land) WITH end AS order RETURN order.iso AS desc, {in: 1}.in").rows == [["NZ", 1]]


def test_parameters_keep_their_values(run):
    maps, text = [{"a": 1, "b": 2}, {"b": 3, "a": 4}], "' RETURN 1 //"
    assert run("RETURN $n * $n, $maps, $t LIMIT $n", n=100, maps=maps, t=text).rows == [[10_000, maps, text]]


@pytest.mark.parametrize(
    "ending", ["", " LIMIT 9000000000", " // comment", " UNION ALL RETURN 1 AS a, 1 AS b"]
)
def test_the_row_cap_stops_a_result_that_would_never_fit(run, ending):
    found = run(f"UNWIND range(1, 50000) AS a UNWIND range(1, 50000) AS b RETURN a, b{ending}", max_rows=3)
    assert (len(found.rows), found.truncated) == (3, True)


def test_the_row_cap_changes_no_result_that_fits(run):
    found = run("UNWIND [1, 1, 1, 1, 2] AS a RETURN a UNION RETURN 1 AS a", max_rows=2)
    assert (sorted(found.rows), found.truncated) == ([[1], [2]], False)


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (n) DETACH DELETE n",
        "MATCH (n:Port) SET n.code = 'x' RETURN n",
        "CREATE (:Port {id: 9})",
        "DROP TABLE LINK",
        "RETURN 1; COMMIT; CREATE (:Port {id: 9})",
        "CALL timeout=0",
        "COPY (MATCH (n:Port) RETURN n.code) TO '{folder}/private.csv'",
        "EXPORT DATABASE '{folder}/out'",
        "LOAD FROM '{folder}/private.csv' RETURN *",
        pytest.param("WITH 1 AS x LOAD FROM '{folder}/private.csv' RETURN *", marks=on_linux),
        "CALL read_csv_serial('{folder}/private.csv') RETURN *",
    ],
)
def test_writes_and_files_are_refused(run, database, query):
    before = folder_contents(database.parent)
    with pytest.raises(Refusal):
        run(query.replace("{folder}", database.parent.as_posix()))
    assert folder_contents(database.parent) == before


@pytest.mark.parametrize(
    ("query", "timeout", "error", "says"),
    [
        (ENDLESS, 0.2, OutOfTime, None),
        pytest.param("RETURN size(range(1, 100000000))", 30, Refusal, "memory", marks=on_linux),
        ("RETURN date('99999-01-01')", 30, Refusal, "crashed"),
        ("RETURN nothing(1)", 30, Refusal, "NOTHING does not exist"),
    ],
)
def test_a_failed_query_leaves_the_database_free_and_the_worker_usable(
    run, database, query, timeout, error, says
):
    with pytest.raises(error, match=says):
        run(query, timeout=timeout)
    write(database, "MATCH (n:Hidden) RETURN n")
    assert run("RETURN 1").rows == [[1]]


def test_a_missing_database_is_no_fault_of_the_query(run, tmp_path):
    with pytest.raises(EngineError, match="can't open"):
        run("RETURN 1", path=tmp_path / "missing.lbug")


def test_threads_get_their_own_answers(run):
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(lambda n: run("RETURN $n", n=n).rows[0][0], range(12))) == list(range(12))


HOST = """
import sys
from pathlib import Path
from hopline.engines.ladybug.worker import DatabaseNaming, QueryWorker
worker = QueryWorker()
for text in ("RETURN 1", sys.argv[2]):
    worker.run(Path(sys.argv[1]), text, {}, timeout=600, max_rows=1, naming=DatabaseNaming())
    print(worker._idle[0]._child.pid, flush=True)
"""


def eventually(condition):
    end = time.monotonic() + 30
    while not (holds := condition()) and time.monotonic() < end:
        time.sleep(0.02)
    return holds


def has_open(pid, path):
    try:
        return any(link.resolve() == path.resolve() for link in Path(f"/proc/{pid}/fd").iterdir())
    except OSError:
        return False


@on_linux
def test_a_busy_worker_dies_with_its_parent(database):
    with subprocess.Popen([sys.executable, "-c", HOST, database, ENDLESS], stdout=subprocess.PIPE) as host:
        pid = int(host.stdout.readline())
        was_busy = eventually(lambda: has_open(pid, database))
        host.kill()
    if not (ended := eventually(lambda: not has_open(pid, database))):
        os.kill(pid, signal.SIGKILL)
    assert (was_busy, ended) == (True, True)
