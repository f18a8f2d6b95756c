"""Spreadsheets that spell one name in several ways give one graph, however they are loaded."""

from itertools import permutations

import pytest

import hopline
from hopline.core.batches import FROM, KEY, TO
from hopline.core.columns import rows_of
from hopline.graph.internals import runtime_of
from tests.support.reading import in_folder, named, write

SHIFT = "2026-03-02T09:00Z,2026-03-09T09:00Z"
INCIDENTS = "id,service,at,summary\nI1,Cart,2026-03-01,Slow\nI2,cart,2026-03-02,Down"
AFFECTED = ["Incident:I1 AFFECTED {0}", "Incident:I2 AFFECTED {0}"]

CASES = {
    "an incident doesn't rename what a table declares": (
        {"svc.csv": "name,label,depends_on\nweb,Service,CART\nCART,Service,", "incidents.csv": INCIDENTS},
        ["Service:web DEPENDS_ON Service:CART", *(one.format("Service:CART") for one in AFFECTED)],
    ),
    "a dependency is spelt as an incident is": (
        {"svc.csv": "service,tier,depends_on\nweb,1,Cart\ncart,2,", "incidents.csv": INCIDENTS},
        ["Service:web DEPENDS_ON Service:cart", *(one.format("Service:cart") for one in AFFECTED)],
    ),
    "rows with no label": (
        {"svc.csv": "name,depends_on\nweb,cart\ncart,", "incidents.csv": INCIDENTS},
        ["Entity:web DEPENDS_ON Entity:cart", *(one.format("Entity:cart") for one in AFFECTED)],
    ),
    "numbered rows": (
        {
            "svc.csv": "id,label,name,depends_on\n1,Service,web,cart\n2,Service,cart,",
            "incidents.csv": INCIDENTS,
        },
        ["Service:1 DEPENDS_ON Service:2", *(one.format("Service:2") for one in AFFECTED)],
    ),
    "only edges": (
        {"needs.csv": "source,target\nweb,CART", "incidents.csv": INCIDENTS},
        ["Entity:web DEPENDS_ON Service:CART", *(one.format("Service:CART") for one in AFFECTED)],
    ),
    "owners and a rota": (
        {
            "svc.csv": "name,label\ncart,Service",
            "own.csv": "source,source_label,type,target\norders,Team,OWNS,Cart",
            "rota.csv": f"person,team,from,to\nBo,Orders,{SHIFT}",
        },
        ["Team:orders OWNS Service:cart", "Person:Bo ONCALL_FOR Team:orders"],
    ),
    "a team that is called as its service is": (
        {
            "svc.csv": "Service,Team\npay,Pay\nweb,pay",
            "needs.csv": "source,target\nWeb,pay",
            "rota.csv": f"person,team,from,to\nBo,PAY,{SHIFT}",
        },
        [
            *("Team:pay OWNS Service:pay", "Team:pay OWNS Service:web"),
            *("Service:web DEPENDS_ON Service:pay", "Person:Bo ONCALL_FOR Team:pay"),
        ],
    ),
    "the same, in rows with no label": (
        {
            "svc.csv": "name,team,depends_on\nweb,,pay\npay,pay,",
            "rota.csv": f"person,team,from,to\nBo,pay,{SHIFT}",
        },
        ["Team:pay OWNS Entity:pay", "Entity:web DEPENDS_ON Entity:pay", "Person:Bo ONCALL_FOR Team:pay"],
    ),
    "a list beside what runs": (
        {
            "compose.yaml": "services: {web: {image: a}, cart: {image: b}}",
            "svc.csv": "Service,Dependencies,Owner\nWeb,Cart,ann lee",
            "rota.csv": f"person,team,from,to\nAnn Lee,shop,{SHIFT}",
        },
        [
            *("Service:web DEPENDS_ON Service:cart", "Person:Ann Lee OWNS Service:web"),
            "Person:Ann Lee ONCALL_FOR Team:shop",
        ],
    ),
    "spaces, and the word team": (
        {
            "svc.csv": "Team,Services\nPay team,Pay API",
            "incidents.csv": "id,system,date,summary\nI1,pay-api,2026-03-01,Slow",
            "rota.csv": "Week starting,Team,Primary\n2026-03-02T09:00Z,Pay,Bo",
        },
        [
            "Team:Pay team OWNS Service:Pay API",
            "Incident:I1 AFFECTED Service:Pay API",
            "Person:Bo ONCALL_FOR Team:Pay team",
        ],
    ),
    "a program's reference is exact": (
        {"compose.yaml": "services: {web: {image: a, depends_on: [my_db]}, my-db: {image: b}}"},
        ["Service:web DEPENDS_ON Service:my_db"],
    ),
    "ends that are matched one load at a time": (
        {
            "needs.csv": "source,target\nweb,Pay\nweb,Db",
            "own.csv": "service,team\npay,shop",
            "compose.yaml": "services: {web: {image: a}, db: {image: b}}",
        },
        [
            "Service:web DEPENDS_ON Service:pay",
            "Service:web DEPENDS_ON Service:db",
            "Team:shop OWNS Service:pay",
        ],
    ),
    "a team in a plain table is no service": (
        {
            "svc.csv": "Service,Owner\nweb,shop\npay,shop",
            "needs.csv": "source,target\nweb,pay",
            "teams.csv": "Name,Lead\npay,Ann\ncore,Bo",
        },
        ["Service:web DEPENDS_ON Service:pay", "Team:shop OWNS Service:web", "Team:shop OWNS Service:pay"],
    ),
    "nor does it take an incident": (
        {"teams.csv": "Name,Lead\ncart,Ann", "incidents.csv": INCIDENTS},
        [one.format("Service:cart") for one in AFFECTED],
    ),
    "two rows of one list": (
        {
            "svc.csv": "Service,Owner,Dependencies\na-b,red,\na_b,blue,\nweb,,A_B",
            "compose.yaml": "services: {a-b: {image: a}}",
        },
        [
            *("Team:red OWNS Service:a-b", "Team:blue OWNS Service:a_b"),
            "Service:web DEPENDS_ON Service:a_b",
        ],
    ),
    "ids that are no names": (
        {"nodes.csv": "id\na", "edges.csv": "source,target\na,A"},
        ["Entity:a DEPENDS_ON Entity:A"],
    ),
}


def contents(graph):
    facts = runtime_of(graph).owned_tenant("read").facts.contents().facts
    nodes = {f"{label}:{key}" for label, table in facts.nodes.items() for key in table[KEY].to_pylist()}
    edges = [
        f"{triple.source}:{row[FROM]} {triple.type} {triple.target}:{row[TO]}"
        for triple, table in facts.edges.items()
        for row in rows_of(table)
    ]
    return nodes, sorted(edges)


@pytest.mark.parametrize(("files", "edges"), CASES.values(), ids=CASES)
def test_in_any_order_together_or_apart(tmp_path, monkeypatch, files, edges):
    monkeypatch.chdir(tmp_path)
    paths = write(tmp_path, files)
    with hopline.connect(paths[::-1]) as together:
        expected = contents(together)
    assert expected[1] == sorted(edges)
    for number, order in enumerate(permutations(paths)):
        with hopline.connect(tmp_path / f"store{number}") as graph:
            for path in order:
                graph.load(path)
            assert contents(graph) == expected, [path.name for path in order]
            if not number:
                graph.sync()
                assert contents(graph) == expected


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        ({"a.csv": "service,owner\npay,x", "b.csv": "name\npay"}, "'Entity:pay: Service:pay'"),
        ({"a.csv": "service,owner\npay,x", "b.csv": "name,depends_on\npay,db"}, "label of pay is now Entity"),
        ({"a.csv": "service,owner\npay,x", "b.csv": "service,team\nPay,y"}, "others: pay (x in a.csv)"),
        (
            {"a.csv": INCIDENTS, "b.csv": "id,service,at,summary\nI1,db,2027-01-05,Full"},
            "merged: I1 (2026-03-01 and 2027-01-05)",
        ),
        (
            {f"{name}.csv": f"person,team,from,to,email\nAl,{name},{SHIFT},{name}@x.test" for name in "ab"},
            "merged: Al (a@x.test and b@x.test)",
        ),
        (
            {
                "a.yaml": "services: {a-b: {image: a}}",
                "b.csv": "service,owner\na_b,x",
                "c.yaml": "services: {a_b: {image: b}}",
            },
            "b.csv was loaded before c.yaml, and so mistook a_b for a-b",
        ),
    ],
)
def test_what_may_be_wrong_is_reported(tmp_path, monkeypatch, files, warning):
    monkeypatch.chdir(tmp_path)
    with hopline.connect(tmp_path / "store") as graph:
        *_, last = map(graph.load, write(tmp_path, files))
    assert warning in " ".join(last.warnings)


def test_sources_that_agree_get_no_warning(tmp_path):
    files = {"a.csv": "service,owner\ncart,x", "b.csv": "service,team\nCart,X", "c.csv": INCIDENTS}
    assert not named(tmp_path, files | {"d.csv": INCIDENTS + " again"}).warnings


def test_a_table_that_is_too_large_to_match_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("hopline.sources.joins.MOST_ROWS_COMPARED", 1)
    needs = {"needs.csv": "source,target\nweb,Cart\nCart,db"}
    assert "Too large" not in named(tmp_path, needs).assumed
    assert "only exact ids join: needs.csv" in named(tmp_path, needs | {"i.csv": INCIDENTS}).assumed


def test_the_headline_counts_the_dependencies_of_a_list(tmp_path):
    files = {"compose.yaml": "services: {web: {image: a}}", "s.csv": "service,dependencies\nweb,\na,b\nb,"}
    assert in_folder(tmp_path, files).reading.found[:2] == [
        "Found 3 services and 1 dependency between them. Owners are known for none.",
        "No known dependency, either way: web.",
    ]


def test_one_name_with_two_emails_is_two_people(tmp_path):
    rows = (f"Al Kim,{team},{SHIFT},{team}@x.test,{phone}" for team, phone in (("web", "x1"), ("db", "x2")))
    found = named(tmp_path, {"rota.csv": "\n".join(["person,team,from,to,email,phone", *rows])})
    assert found.pairs("ONCALL_FOR") == ["Person:db@x.test>Team:db", "Person:web@x.test>Team:web"]
    assert found.nodes["Person:web@x.test"] == {"name": "Al Kim", "email": "web@x.test", "phone": "x1"}
    assert "Al Kim is taken for several people" in found.warnings


def test_the_primary_is_woken_first(tmp_path):
    rota = write(tmp_path, {"rota.csv": f"Primary,Secondary,Team,From,To\nZoe,Al,pay,{SHIFT}"})
    with hopline.connect(rota) as graph:
        rows = graph.call("who_to_wake", entity="pay", at="2026-03-03").rows
    assert [(row["name"], row["role"]) for row in rows] == [("Zoe", "primary"), ("Al", "secondary")]
