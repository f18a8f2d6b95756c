"""Questions whose answers turn on the date, asked on Thursday 31 December 2026."""

import re
from datetime import datetime

import pytest

import hopline

FILES = {
    "services.csv": "name,label,tier,depends_on\nweb,Service,Tier 1,cart\ncart,Service,Tier 2,\n",
    "owners.csv": "source,target,type\norders,cart,OWNS\nstorefront,web,OWNS\n",
    "rota.csv": """person,team,from,to
Ann Lee,orders,2026-12-14T09:00,2026-12-28T09:00
Bo Chen,orders,2026-12-28T09:00,2027-01-03T09:00:30
Di Eze,orders,2027-01-03T09:00:30,2027-01-11T09:00
Cy Fox,storefront,2026-12-01T09:00,2027-02-01T09:00
""",
    "incidents.csv": """id,service,at,severity,priority,urgency,minutes,status
INC-1,cart,2026-11-10T10:00,SEV1,low,red,50,closed
INC-2,web,2026-12-05T10:00,SEV2,high,amber,10,open
INC-3,cart,2026-12-22T10:00,SEV1,medium,red,20,closed
INC-4,web,2026-12-29T10:00,SEV3,medium,green,100,closed
""",
}
THURSDAY = datetime(2026, 12, 31, 11).astimezone()


@pytest.fixture(scope="module")
def estate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("estate")
    for name, text in FILES.items():
        # Days begin in the zone of whoever asks.
        offset = THURSDAY.isoformat()[19:]
        (folder / name).write_text(re.sub(r"T\d\d:[\d:]+", rf"\g<0>{offset}", text))
    with hopline.connect([folder / name for name in FILES]) as graph:
        yield graph


@pytest.fixture
def ask(estate, clock):
    clock.move_to(THURSDAY)
    return estate.ask


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("who is on call for orders on Saturday", "Bo Chen"),
        ("who was on call for orders on Saturday", "Ann Lee"),
        ("who is on call for orders on 5 January", "Di Eze"),
        ("who is on call for orders tomorrow", "Bo Chen"),
        ("who is on call for orders next Tuesday", "Di Eze"),
        ("who is on call for orders at 08:30 on 3 January 2027", "Bo Chen"),
        ("who is on call for orders on Sunday at 11pm", "Di Eze"),
        ("who will be on call for orders in 5 days", "Di Eze"),
        ("who is on call for cart this weekend", "Bo Chen, Di Eze"),
        ("who was on call for orders last week", "Ann Lee"),
        ("who is on call next for orders", "Di Eze"),
        ("who was last on call for orders", "Ann Lee"),
        ("who is on call for orders at noon on Sunday", "Di Eze"),
        ("who is on call after Bo", "Di Eze"),
        ("who was on call before Bo", "Ann Lee"),
        ("cart has been down since Sunday, who is on call", "Bo Chen, Cy Fox"),
        ("what was the most severe incident", "INC-1, INC-3"),
        ("what was the least severe incident", "INC-4"),
        ("the most severe incident on web", "INC-2"),
        ("the 3 most severe incidents", "INC-1, INC-2, INC-3"),
        ("which incident had the highest priority", "INC-2"),
        ("SEV1 incidents", "INC-1, INC-3"),
        ("sev 2 incidents", "INC-2"),
        ("which services are tier 1", "web"),
        ("open incidents on web", "INC-2"),
        ("open incidents", "INC-2"),
        ("incidents longer than 30 minutes", "INC-1, INC-4"),
        ("incidents that lasted more than an hour", "INC-4"),
        ("incidents that lasted for more than 30 minutes", "INC-1, INC-4"),
        ("incidents over 1h", "INC-4"),
        ("incidents under 30 min on cart", "INC-3"),
        ("incidents older than 30 days", "INC-1"),
        ("how many incidents last month", "INC-1"),
        ("how many incidents", "INC-1, INC-2, INC-3, INC-4"),
        ("any incidents still open?", "INC-2"),
        ("incidents on cart in Q4", "INC-1, INC-3"),
        ("incidents last week", "INC-3"),
        ("incidents in the last week", "INC-4"),
    ],
)
def test_what_is_found(ask, question, names):
    answer = ask(question)
    assert {row["name"] for step in answer.steps for row in step.result.rows} == set(names.split(", "))


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("when is Di on call", "Di Eze on call for orders from 2027-01-0"),
        ("is Di on call this week", "Di Eze on call for orders from 2027-01-0"),
        ("when is Ann on call", "no shift for Ann Lee from now on"),
        ("who is not on call", "not on call: Ann Lee and Di Eze."),
        ("total downtime in December", " is 130,"),
        ("how much downtime has cart had", " is 70,"),
        ("incidents in Q4 last year", "no such incident"),
        ("incidents in November last year", "no such incident"),
        ("how many incidents", "4 incidents"),
        ("what team is Ann on", "Ann Lee is on the rota of orders."),
        ("what tier is web", "web has Tier 1."),
        ("incidents last year", "to mean 2025-01-01 to 2025-12-31"),
    ],
)
def test_what_is_said(ask, question, said):
    assert said in ask(question).text


@pytest.mark.parametrize(
    "question",
    [
        "which incident had the highest urgency",
        "incidents of 30 minutes or more",
        "who is on call with Bo",
        "who has never been on call",
        "who is on call for orders on the 5th",
        "open an incident on web",
        "any incidents still unresolved?",
        "which service had the most downtime",
    ],
)
def test_what_would_be_a_guess_is_refused(ask, question):
    assert ask(question).outcome == "refused"


def test_sheets_as_a_small_firm_keeps_them(tmp_path, clock):
    clock.move_to(THURSDAY)
    sheets = {
        "services.csv": "Service,Owner,Tier\nPay,Pay,1\nSearch,Pay,2\nWeb,Search,2",
        "incidents.csv": "Incident,Date,Service,Duration (min)\nI-1,2026-11-03,Pay,95\nI-2,2026-11-04,Web,30",
        "rota.csv": "Person,Team,From,To,Escalation Level\n"
        "Ann,Pay,2026-12-01T00:00Z,2027-01-02T00:00Z,1\nAnn,Pay,2027-01-02T00:00Z,2027-02-01T00:00Z,1\n"
        "Bo,Pay,2026-12-01T00:00Z,2027-02-01T00:00Z,2",
        "overrides.csv": "Person,Team,From,To,Level\nCy,Pay,2027-01-03T00:00Z,2027-01-20T00:00Z,2",
    }
    for name, text in sheets.items():
        (tmp_path / name).write_text(text)
    with hopline.connect(tmp_path) as graph:
        for question, names in {
            "incidents longer than an hour": {"I-1"},
            "what was the longest incident": {"I-1"},
            "who is on call for pay next week": {"Ann", "Cy"},
        }.items():
            assert {row["name"] for row in graph.ask(question).steps[-1].result.rows} == names
        assert graph.ask("who is on call for search next week").outcome == "ambiguous"
        assert "to Pay (2 edges)." in graph.ask("tell me about Ann").text


def test_services_are_whatever_a_graph_without_labels_has(tmp_path):
    (tmp_path / "plain.csv").write_text("name,tier,depends_on\nweb,1,cart\ncart,2,\n")
    with hopline.connect(tmp_path / "plain.csv") as graph:
        assert [row["name"] for row in graph.ask("which services are tier 1").steps[-1].result.rows] == [
            "web"
        ]
