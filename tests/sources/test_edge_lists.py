"""Edges with no header, and tables that were copied from somewhere else."""

import gzip

import pytest

from tests.support.reading import in_folder, named, refusal


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.txt", "007 1\n1 2\n"),
        ("g.txt", "# Directed graph, small\n# Nodes: 3 Edges: 2\n007\t1\n1\t2\n"),
        ("g.txt", "# FromNodeId\tToNodeId\n007 1\n1 2\n"),
        ("g.txt", "# FromNodeId ToNodeId\r\n  007   1 \r\n\r\n  1     2 \r\n"),
        ("g.txt", '007 1\n# the "rest\n1 2\n'),
        ("g.txt", "007 1\n#5 6\n1 2\n"),
        ("g.txt", "source target\n007 1\n1 2\n"),
        ("g.txt.gz", gzip.compress(b"007 1\n1 2\n", mtime=0)),
        ("g.txt", "007 1\n1 2\n".encode("utf-16")),
        ("out.g", "% asym unweighted\n% 2 3 3\n007 1\n1 2\n"),
        ("g.csv", "007,1\n1,2\n"),
        ("g.md", "```\n| source | target |\n|:---|---:|\n| 007 | 1 |\n| 1 | 2 |\n```\n"),
        ("g.txt", " source | target\n--------+-------\n 007    | 1\n 1      | 2\n(2 rows)\n"),
        ("g.csv", "source,target\n------,------\n007,1\n1,2\n"),
        ("g.csv", "source,target\n007,1\n# one, two, and more\n1,2\n"),
    ],
)
def test_these_hold_the_same_edges(tmp_path, name, text):
    found = named(tmp_path, {name: text})
    assert found.edges == [("007", "DEPENDS_ON", "1", {}), ("1", "DEPENDS_ON", "2", {})]
    assert not found.warnings


@pytest.mark.parametrize("text", ["web,db\napi,db\n", "# The graph\nweb db\napi db\n"])
def test_ends_may_be_names(tmp_path, text):
    found = named(tmp_path, {"g.txt": text})
    assert found.pairs() == ["api>db", "web>db"]
    assert "it has no header" in found.assumed


def test_a_third_column_of_numbers_is_the_weight(tmp_path):
    found = named(tmp_path, {"g.txt": "a b 0.5 7\nc d 2 8\n"})
    assert found.edges[0] == ("a", "DEPENDS_ON", "b", {"weight": 0.5, "column_4": 7})


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("a\tb\t1\nb\tc\t2\nc\tb\t3\n", ("a", "DEPENDS_ON", "b", {"weight": 1})),
        ("u1 i1 4.5\nu2 i1 3\n", ("u1", "DEPENDS_ON", "i1", {"weight": 4.5})),
        ("Tides\tpublished_in\t1999\nDunes\tpublished_in\t2004\n", ("Tides", "published_in", "1999", {})),
        ("1 likes 2\n2 likes 3\n", ("1", "likes", "2", {})),
    ],
)
def test_weighted_pairs_are_told_from_triples(tmp_path, text, first):
    assert named(tmp_path, {"g.txt": text}).edges[0] == first


@pytest.mark.parametrize("top", ["% sym unweighted", "# Undirected graph: g\n# FromNodeId\tToNodeId"])
def test_a_comment_may_say_that_the_graph_is_undirected(tmp_path, top):
    found = named(tmp_path, {"g.txt": f"{top}\n1\t2\n"})
    assert found.edges == [("1", "CONNECTED_TO", "2", {"undirected": True})]


@pytest.mark.parametrize(
    "text",
    [
        "uphill,downhill\na,b\nb,c\n",
        "# The graph\nuphill,downhill\na,b\n",
        "# The graph\nparent child\n1 2\n",
        "region,2019,2020\nnorth,5,6\nsouth,7,8\n",
        "0.5 1.25\n0.5 2.5\n",
        "hello world\n",
        "Exported from Acme\nExported on Monday\n",
        "Jo Ng,5\nJo Li,6\n",
        "% bip unweighted\n1 1\n1 2\n",
    ],
)
def test_other_tables_are_not_taken_for_edges(tmp_path, text):
    message = refusal(tmp_path, {"g.txt": text})
    assert "not recognised" in message or "don't say what the rows are" in message


def test_a_bad_line_is_named(tmp_path):
    text = "# A graph\n" + "1 2\n" * 9 + "# more\n3\n"
    assert "line 12: This row has 1 cell" in refusal(tmp_path, {"g.txt": text})


def test_in_a_folder_an_edge_list_must_say_that_it_is_one(tmp_path):
    files = {"a.edges": "1 2\n", "b.txt": "# Nodes: 2 Edges: 1\n3 4\n", "points.csv": "5,6\n7,8\n"}
    found = in_folder(tmp_path, files)
    assert found.pairs() == ["1>2", "3>4"]
    assert "points.csv" in found.skipped


def test_a_comment_that_fits_the_columns_is_pointed_out(tmp_path):
    found = named(tmp_path, {"g.csv": "source,target\na,b\n# web, mostly\n"})
    assert "line 3 looks like a comment" in found.warnings


@pytest.mark.parametrize("key", ["service", "name"])
@pytest.mark.parametrize("cell", ['[""db"", ""NA""]', "['db', 'NA']", "[db, NA]", "db; NA; n/a"])
def test_a_list_of_dependencies_may_be_written_as_code_would(tmp_path, key, cell):
    found = named(tmp_path, {"g.csv": f'{key},depends_on\nweb,"{cell}"\ndb,[]\nNA,none\nmq,-\n'})
    assert [edge[2] for edge in found.edges] == ["db", "NA"]


def test_one_missing_weight_does_not_turn_names_into_relations(tmp_path):
    text = "ana,bo,1\nbo,cy,2\ncy,ana,NaN\nana,cy,4\ncy,di,5\n"
    assert {edge[1] for edge in named(tmp_path, {"g.csv": text}).edges} == {"DEPENDS_ON"}
