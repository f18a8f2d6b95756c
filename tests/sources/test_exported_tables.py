"""Tables as other tools export them."""

from datetime import UTC, datetime

import pytest

from tests.support.reading import in_folder, named

NINE, TEN = (datetime(2025, 3, day, 9, tzinfo=UTC) for day in (3, 10))


@pytest.mark.parametrize(
    "text",
    [
        "Name,Team,Start Date,Start Time,End Date,End Time,TZ\nAna,pay,2025-03-03,10:00,2025-03-10,10am,Europe/Paris",
        "Name,Team,Start,Start Time,End,End Time,TZ\nAna,pay,3 Mar 2025,9:00,10 Mar 2025,9:00,UTC",
        "User,Schedule,Start (UTC),End (Europe/Paris)\nAna,pay,2025-03-03 09:00,2025-03-10 10:00",
        "user_email,escalation_policy,start_utc,end_utc\nAna,pay,2025-03-03 09:00,2025-03-10 09:00",
        "team,primary,secondary,from,to\npay,Ana,,2025-03-03T09:00Z,2025-03-10T09:00Z",
    ],
)
def test_spellings_of_one_shift(tmp_path, text):
    shift = ("Person:Ana", "ONCALL_FOR", "Team:pay", {"from": NINE, "to": TEN})
    assert named(tmp_path, {"shifts.csv": text}).edges == [shift]


def test_the_name_tells_a_rota_for_services_from_incidents_with_a_team(tmp_path):
    rows = "2025-03-03T09:00Z,2025-03-10T09:00Z"
    files = {
        "on-call.csv": f"name,service,start,end\nAna,pay,{rows}",
        "incidents.csv": f"id,name,team,Impacted services,start,end\nI-1,Down,core,pay,{rows}",
    }
    assert [edge[:3] for edge in named(tmp_path, files).edges] == [
        ("Person:Ana", "ONCALL_FOR", "Service:pay"),
        ("Incident:I-1", "AFFECTED", "Service:pay"),
    ]


@pytest.mark.parametrize(("cell", "count"), [("Disk full", 2), ("INC-1", 1)])
def test_a_lone_incident_column_holds_titles_or_ids(tmp_path, cell, count):
    text = f"Incident,Service,Date,Time (UTC)\n{cell},a,2025-03-03,09:00\n{cell},b,2025-03-10,09:00"
    found = named(tmp_path, {"log.csv": text}, timezone="Asia/Tokyo")
    assert [node["at"] for node in found.nodes.values() if "at" in node][-count:] == [NINE, TEN][-count:]
    assert len({edge[0] for edge in found.edges}) == count


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        ({"rota.csv": "name,week\nAna,12"}, "not a rota, which needs person, team, from and to"),
        ({"a.csv": "id,name\n1,Ana", "b.csv": "id,name\n1,Pen"}, "merged: 1 (Ana and Pen)"),
        ({"a.csv": "source,target\n1.23457E+11,b"}, "rounded the id 1.23457E+11"),
    ],
)
def test_likely_misreadings_are_reported(tmp_path, files, warning):
    assert warning in named(tmp_path, files).warnings


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("id,source_service,target_service\n1,a,b", ["a>b"]),
        ("Origin,Destination\na,b", ["a>b"]),
        ("service,depends_on\na,b;c\nb,", ["a>b", "a>c"]),
        ('name,team,Depends on\na,t,"b, c"\nb,t,', ["Entity:a>b", "Entity:a>c"]),
        ("name,source_url,target_url,origin,destination\nn,a,b,c,d", []),
        ("id,from_date,to_date\n1,20250303,20250310", []),
    ],
)
def test_which_columns_are_ends(tmp_path, text, pairs):
    assert named(tmp_path, {"a.csv": text}).pairs() == pairs


def test_gephi(tmp_path):
    files = {"nodes.csv": "Id,Label\n0,Ana\n1,Bo", "edges.csv": "Source,Target,Type,Weight\n0,1,Undirected,2"}
    found = named(tmp_path, files)
    assert found.nodes == {"Entity:0": {"name": "Ana"}, "Entity:1": {"name": "Bo"}}
    assert found.edges == [("0", "CONNECTED_TO", "1", {"weight": 2, "undirected": True})]


def test_neo4j_files_that_are_named_after_their_label_or_type(tmp_path):
    files = {
        "nodes_Person_header.csv": ":ID,age:long",
        "nodes_Person_0.csv": "0,30",
        "relationships_KNOWS_header.csv": ":START_ID,:END_ID",
        "relationships_KNOWS_0.csv": "0,0",
    }
    assert in_folder(tmp_path, files).edges == [("Person:0", "KNOWS", "Person:0", {})]


def test_neo4j_with_pipes_in_arrays_and_a_zone_in_a_heading(tmp_path):
    text = ":ID;n:int[];at:datetime{timezone:Europe/Paris};:LABEL\n1;1|2;2025-03-03T10:00;A|B"
    assert named(tmp_path, {"a.csv": text}).nodes == {"A:1": {"n": [1, 2], "at": NINE, "labels": ["A", "B"]}}
