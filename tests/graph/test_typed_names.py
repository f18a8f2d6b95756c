"""Spreadsheets that spell one name in several ways give one graph, however they are loaded."""

from itertools import permutations

import pytest

import hopline
from hopline.core.batches import FROM, KEY, TO
from hopline.core.columns import rows_of
from hopline.graph.internals import runtime_of
from tests.support.reading import write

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


def test_the_primary_is_woken_first(tmp_path):
    rota = write(tmp_path, {"rota.csv": f"Primary,Secondary,Team,From,To\nZoe,Al,pay,{SHIFT}"})
    with hopline.connect(rota) as graph:
        rows = graph.call("who_to_wake", entity="pay", at="2026-03-03").rows
    assert [(row["name"], row["role"]) for row in rows] == [("Zoe", "primary"), ("Al", "secondary")]
