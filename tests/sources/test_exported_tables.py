"""Tables as other tools export them."""

from datetime import UTC, datetime

import pytest

from tests.support.reading import in_folder, named, refusal

NINE, TEN = (datetime(2025, 3, day, 9, tzinfo=UTC) for day in (3, 10))


@pytest.mark.parametrize(
    "text",
    [
        "Name,Team,Start Date,Start Time,End Date,End Time,TZ\nAna,pay,2025-03-03,10:00,2025-03-10,10am,Europe/Paris",
        "Name,Team,Start,Start Time,End,End Time,TZ\nAna,pay,3 Mar 2025,9:00,10 Mar 2025,9:00,UTC",
        "User,Schedule,Start (UTC),End (Europe/Paris)\nAna,pay,2025-03-03 09:00,2025-03-10 10:00",
        "user_email,escalation_policy,start_utc,end_utc\nAna,pay,2025-03-03 09:00,2025-03-10 09:00",
        "Schedule Name,Participant,Week Start,Week End\npay,Ana,2025-03-03T09:00Z,2025-03-10T09:00Z",
        "Week of,Team,On call\n2025-03-03T09:00Z,pay,Ana",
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


@pytest.mark.parametrize(
    ("header", "rows"), [("header_items.csv", "items.csv"), ("items-headers.csv", "items-part000.csv")]
)
def test_rows_that_have_a_header_file_are_never_a_table_of_their_own(tmp_path, header, rows):
    found = in_folder(tmp_path, {header: ":ID,scheme,:LABEL", rows: "p0,id,Item\np1,id,Item"})
    assert found.nodes == {"Item:p0": {"scheme": "id"}, "Item:p1": {"scheme": "id"}}


def test_a_header_whose_rows_are_not_found_is_reported(tmp_path):
    found = in_folder(tmp_path, {"n.csv": ":ID,a\n1,x", "sold_header.csv": ":START_ID,:END_ID"})
    assert "put them in sold.csv" in found.warnings


def test_apoc_keeps_nodes_and_edges_in_one_table(tmp_path):
    text = """
        "_id","_labels","name","title","year","_start","_end","_type","year"
        "4",":Author:Person","Ana","","1970",,,,
        "5",":Book","","Tides","",,,,
        ,,,,,"4","5","WROTE","2001"
    """
    found = named(tmp_path, {"all.csv": text})
    assert found.nodes == {
        "Author:4": {"name": "Ana", "year": 1970, "labels": ["Author", "Person"]},
        "Book:5": {"name": "Tides", "title": "Tides"},
    }
    assert found.edges == [("Author:4", "WROTE", "Book:5", {"year": 2001})]
    assert "line 4: This row has no _end" in refusal(tmp_path, {"all.csv": text.replace('"4","5"', '"4",')})


def test_apoc_columns_may_come_in_any_order_and_case(tmp_path):
    text = "_Type,_END,_start,name,_labels,_ID\n,,,Ana,:Author,4\n,,,Tides,:Book,5\nWROTE,5,4,,,\n"
    found = named(tmp_path, {"all.csv": text})
    assert found.nodes == {"Author:4": {"name": "Ana"}, "Book:5": {"name": "Tides"}}
    assert found.edges == [("Author:4", "WROTE", "Book:5", {})]


def test_an_escaped_semicolon_divides_no_gremlin_list(tmp_path):
    found = named(tmp_path, {"v.csv": "~id,tags:String[]\n1,a;b\\;c"})
    assert found.nodes == {"Entity:1": {"tags": ["a", "b;c"]}}


def test_a_header_may_be_the_last_line_of_a_comment(tmp_path):
    assert named(tmp_path, {"g.txt": "# A graph\n# FromNodeId\tToNodeId\n0\t1\n"}).pairs() == ["0>1"]


@pytest.mark.parametrize(
    ("rows", "ends"),
    [
        ("Ana,pay,2025-03-03,2025-03-09\nBo,pay,2025-03-10,2025-03-16", [10, 17]),
        ("Ana,pay,2025-03-03,2025-03-10\nBo,pay,2025-03-10,2025-03-17", [10, 17]),
        ("Ana,pay,2025-03-03,2025-03-03", [4]),
    ],
)
def test_a_rota_of_dates_shows_whether_a_shift_includes_its_last_day(tmp_path, rows, ends):
    found = named(tmp_path, {"rota.csv": f"person,team,from,to\n{rows}"}, timezone="UTC")
    assert [edge[3]["to"] for edge in found.edges] == [datetime(2025, 3, day, tzinfo=UTC) for day in ends]


def test_a_night_shift_ends_on_the_next_day(tmp_path):
    text = "Date,Team,Person,Start,End\n2025-03-29,pay,Ana,09:00,21:00\n2025-03-29,pay,Bo,21:00,09:00"
    found = named(tmp_path, {"rota.csv": text}, timezone="Europe/London")
    assert [f"{edge[3]['to']:%d %H}" for edge in found.edges] == ["29 21", "30 08"]


def test_a_shift_may_have_several_people_or_none(tmp_path):
    window = "pay,2025-03-03T09:00Z,2025-03-10T09:00Z"
    found = named(tmp_path, {"rota.csv": f"person,team,from,to\nAna / Bo,{window}\nTBD,{window}"})
    assert found.pairs("ONCALL_FOR") == ["Person:Ana>Team:pay", "Person:Bo>Team:pay"]
    assert "'TBD' is nobody" in found.warnings


def test_staff_with_start_and_end_dates_are_no_rota(tmp_path):
    text = "id,name,team,start_date,end_date\n1,Ana,pay,2020-01-01,2024-01-01"
    assert list(named(tmp_path, {"staff.csv": text}).nodes) == ["Entity:1"]


@pytest.mark.parametrize(
    ("text", "services"),
    [
        ('id,urgency,service_name,created_on\nI,high,"Pay, EU",2025-03-03T09:00Z', ["Pay, EU"]),
        ("Issue key,Summary,Created,Component/s,Component/s\nI,Down,03/Mar/25 9:00 AM,a,b", ["a", "b"]),
        ("number,opened_at,urgency,cmdb_ci\nI,2025-03-03 09:00:00,1,a", ["a"]),
        ("Reference,Severity,Reported at,Services\nI,1,2025-03-03T09:00Z,\"['a', 'b']\"", ["a", "b"]),
        ("id,severity,at,service\nI,1,2025-03-03T09:00Z,N/A", []),
    ],
)
def test_incidents_as_trackers_export_them(tmp_path, text, services):
    found = named(tmp_path, {"export.csv": text})
    assert found.nodes["Incident:I"]["at"] == NINE
    assert found.pairs("AFFECTED") == [f"Incident:I>{name}" for name in services]


@pytest.mark.parametrize(
    "files",
    [
        {
            "post_0_0.csv": "id|content|creator|Forum.id|place\n1|hi|1|1|1\n",
            "person_workAt_organisation_0_0.csv": "Person.id|Organisation.id\n1|1\n",
        },
        {
            "dynamic/Post/part-0.csv": "id|content|CreatorPersonId|ContainerForumId|LocationCountryId\n1|hi|1|1|1\n",
            "dynamic/Person_workAt_Company/part-0.csv": "PersonId|CompanyId\n1|1\n",
        },
    ],
)
def test_ldbc_may_keep_edges_in_columns_and_names_in_folders(tmp_path, files):
    found = named(tmp_path, files)
    assert found.nodes == {"Post:1": {"content": "hi"}}
    assert sorted(edge[:3] for edge in found.edges) == [
        ("Forum:1", "CONTAINER_OF", "Post:1"),
        ("Person:1", "WORK_AT", "Organisation:1"),
        ("Post:1", "HAS_CREATOR", "Person:1"),
        ("Post:1", "IS_LOCATED_IN", "Place:1"),
    ]
