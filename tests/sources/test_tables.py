from datetime import UTC, date, datetime

import pytest

from tests.support.reading import in_folder, named, refusal


def test_defaults_are_reported(tmp_path):
    found = named(tmp_path, {"n.csv": "name,tier\nweb,1\n", "e.csv": "source,target\nweb,db\n"})
    assert found.nodes == {"Entity:web": {"name": "web", "tier": 1}}
    assert found.edges == [("web", "DEPENDS_ON", "db", {})]
    assert "the label is Entity" in found.assumed
    assert "the type is DEPENDS_ON" in found.assumed
    assert not found.warnings


def test_nodes_alone_load_with_a_warning(tmp_path):
    assert "no edges" in named(tmp_path, {"n.csv": "id,label\n1,A\n"}).warnings


def test_many_types_and_labels_are_sorted_into_batches(tmp_path):
    rows = [(f"a{n}", f"T{n % 40}", f"b{n}", f"L{n % 7}") for n in range(300)]
    found = named(tmp_path, {"e.csv": "source,type,target,source_label\n" + "\n".join(map(",".join, rows))})
    assert sorted(edge[:3] for edge in found.edges) == sorted(
        (f"{label}:{a}", t, b) for a, t, b, label in rows
    )


def test_a_cell_may_list_several_dependencies(tmp_path):
    found = named(tmp_path, {"e.csv": 'Service,Depends on,ms\nweb,"db, cache",3\n'})
    assert found.edges == [("web", "DEPENDS_ON", other, {"ms": 3}) for other in ("db", "cache")]


def test_a_comma_inside_brackets_divides_nothing(tmp_path):
    found = named(tmp_path, {"e.csv": 'Service,Depends on\nweb,"db, smtp (external, optional)"\n'})
    assert found.pairs() == ["web>db", "web>smtp (external, optional)"]


@pytest.mark.parametrize(
    "text",
    [
        "Service,Depends on,Owner,Tier\nweb,db,shop,1\ndb,,data,2",
        "Service Name,Team,Tier,Dependencies\nweb,shop,1,db\ndb,data,2,none\nTotal,,,2",
        "name,label,owner,tier,depends_on\nweb,Service,shop,1,db\ndb,Service,data,2,",
        "service,depends_on,squad,tier\nweb,db,shop,1\nweb,,shop,1\ndb,,data,2",
    ],
)
def test_lists_of_services(tmp_path, text):
    found = named(tmp_path, {"t.csv": text})
    assert {id_: node["tier"] for id_, node in found.nodes.items()} == {"Service:web": 1, "Service:db": 2}
    assert found.pairs() == ["web>db"]
    assert found.pairs("OWNS") == ["Team:data>db", "Team:shop>web"]
    assert not any(properties for *_, properties in found.edges)


@pytest.mark.parametrize(("cell", "tier"), [("Critical", "Critical"), ("5", None)])
def test_a_criticality_in_words_is_the_tier(tmp_path, cell, tier):
    assert (
        named(tmp_path, {"t.csv": f"System,Criticality\nweb,{cell}"}).nodes["Service:web"].get("tier") == tier
    )


@pytest.mark.parametrize(
    "heading",
    [
        "Ticket,Component,Owner",
        "Ticket,Component,Dependencies",
        "System,Team,User",
        "Component,Owner,Qty",
        "Service,Tier,Price",
        "Team,Systems,Access",
    ],
)
def test_an_owner_beside_a_service_is_not_enough(tmp_path, heading):
    text = f"{heading}\nx,y,z"
    assert "add a mapping" in refusal(tmp_path, {"services to buy.csv": text})
    assert (
        named(tmp_path, {"Our services (2).csv": text}).sources["Our services (2).csv"].format == "services"
    )


def test_other_columns_of_a_list_of_services(tmp_path):
    found = named(tmp_path, {"t.csv": "Service,Type,Depends on,Used by\nweb,API,db,\ndb,Database,,web"})
    assert (found.pairs(), found.nodes["Service:db"]["type"]) == (["web>db"], "Database")
    assert "the column Used by made no edges" in found.warnings


def test_numbered_services_go_by_their_names(tmp_path):
    found = named(tmp_path, {"t.csv": "ID,Service Name,Owner,Tier\n1,web,shop,1\n2,db,Unknown,2"})
    assert (found.nodes["Entity:1"]["name"], found.pairs("OWNS")) == ("web", ["Team:shop>Entity:1"])


def test_a_table_whose_every_row_is_an_edge_keeps_its_columns_on_the_edges(tmp_path):
    found = named(tmp_path, {"t.csv": "service,depends_on,owner\nweb,db,shop"})
    assert found.edges == [("web", "DEPENDS_ON", "db", {"owner": "shop"})]
    assert "change the heading depends_on to dependencies" in found.warnings


def test_a_row_for_each_dependency_describes_the_edge(tmp_path):
    text = "service,dependencies,protocol,owner\nweb,db,sql,ann@example.com\nweb,cart,http,ann@example.com"
    assert named(tmp_path, {"t.csv": text}).edges == [
        ("Service:web", "DEPENDS_ON", "db", {"protocol": "sql"}),
        ("Service:web", "DEPENDS_ON", "cart", {"protocol": "http"}),
        ("Person:ann@example.com", "OWNS", "Service:web", {}),
    ]


@pytest.mark.parametrize(
    "text", ["name,team\nAna,pay", "name,label,team\nAna,Person,pay", "name,dependencies\nflask,7\nsix,0"]
)
def test_columns_that_make_no_edges(tmp_path, text):
    assert not named(tmp_path, {"t.csv": text}).edges


@pytest.mark.parametrize(("cell", "count"), [("30", 2), ("2 firms", 2), ("31", 3)])
def test_a_last_row_is_totals_if_it_adds_up(tmp_path, cell, count):
    assert len(named(tmp_path, {"t.csv": f"name,staff\nShell,10\nBP,20\nTotal,{cell}"}).nodes) == count


def test_gephi_columns_are_not_taken_for_kinds(tmp_path):
    nodes = "Id,Label\n" + "".join(f"{n},Person {n}\n" for n in range(60))
    found = named(tmp_path, {"n.csv": nodes, "e.csv": "Source,Target,Type\n1,2,Directed\n"})
    assert found.nodes["Entity:7"] == {"name": "Person 7"}
    assert found.pairs() == ["1>2"]


@pytest.mark.parametrize("text", ["a,likes,b\nb,knows,c\n", "a\tlikes\tb\t\nb\tknows\tc\t\n"])
def test_triples_need_no_header(tmp_path, text):
    assert named(tmp_path, {"t.txt": text}).edges == [("a", "likes", "b", {}), ("b", "knows", "c", {})]


def test_an_unknown_header_is_not_taken_for_a_triple(tmp_path):
    assert "add a mapping" in refusal(tmp_path, {"t.csv": "shop,squad,region\nweb,core,eu\napi,core,us\n"})


@pytest.mark.parametrize(
    ("header", "cause"),
    [("id,a,a", "Two columns"), ("id,name,name", "Two columns"), ("id,a,__key", "reserved")],
)
def test_a_column_that_would_be_lost_is_refused(tmp_path, header, cause):
    assert cause in refusal(tmp_path, {"n.csv": f"{header}\n1,2,3\n"})


def test_lookalikes_are_reported_and_kept_apart(tmp_path):
    found = named(tmp_path, {"e.csv": "source,target,type\na,db,CALLS\n1,DB,calls\n1.0,a,CALLS\n"})
    assert len(found.edges) == 3
    for pair in ("'CALLS' and 'calls'", "'DB' and 'db'", "'1' and '1.0'"):
        assert pair in found.warnings


def test_an_attribute_modelled_as_a_node_is_reported(tmp_path):
    def warnings(row):
        return named(tmp_path, {"e.csv": "source,type,target\n" + "".join(map(row, range(200)))}).warnings

    assert "150 of 200 HAS_STATUS edges lead to open" in warnings(
        lambda n: f"t{n},HAS_STATUS,{'open' if n % 4 else 'done'}\n"
    )
    assert not warnings(lambda n: f"t{n},RAISED_BY,c{n % 50}\n")
    assert not warnings(lambda n: f"s{n},CALLS,{'s0' if n else 'db'}\n")


def test_neo4j_id_spaces_labels_and_types(tmp_path):
    files = {
        "people.csv": "personId:ID(P),name,born:date,tags:string[],n:int[],x:IGNORE,:LABEL\n"
        "1,Ann,2001-02-03,a;b,1;2,x,Person;Admin\n",
        "movies_header.csv": ":ID(Movie-ID)|title|year\n",
        "movies-part1.csv": "1|Up|2009\n",
        "movies-part2.csv": "2|Cars|2006\n",
        "acted_in.csv": ":START_ID(P),:END_ID(Movie-ID),fee:float\n1,1,2\n",
    }
    found = in_folder(tmp_path, files)
    assert found.nodes == {
        "Person:1": {
            "personId": "1",
            "name": "Ann",
            "born": date(2001, 2, 3),
            "tags": ["a", "b"],
            "n": [1, 2],
            "labels": ["Person", "Admin"],
        },
        "Movie:1": {"title": "Up", "name": "Up", "year": "2009"},
        "Movie:2": {"title": "Cars", "name": "Cars", "year": "2006"},
    }
    assert found.edges == [("Person:1", "ACTED_IN", "Movie:1", {"fee": 2.0})]
    assert not found.skipped


def test_neo4j_spaces_that_share_a_label_stay_apart(tmp_path):
    files = {
        "a.csv": ":ID(A),:LABEL\n1,Thing\n",
        "b.csv": ":ID(B),:LABEL\n1,Thing\n",
        "e.csv": ":START_ID(A),:END_ID(B),:TYPE\n1,1,R\n",
    }
    assert named(tmp_path, files).pairs("R") == ["Thing:1>Thing:B/1"]


def test_a_value_of_the_wrong_declared_type_names_its_line(tmp_path):
    assert "line 3: In age:int, 'old' is not" in refusal(tmp_path, {"n.csv": ":ID,age:int\n1,3\n2,old\n"})


def test_gremlin_edges_find_their_labels(tmp_path):
    files = {
        "e.csv": "~id,~from,~to,~label,km:Double\n9,1,2,road,3\n",
        "n.csv": "~id,~label,code\n1,city;port,NA\n2,town,x\n",
    }
    found = named(tmp_path, files)
    assert found.edges == [("city:1", "road", "town:2", {"km": 3.0})]
    assert found.nodes["city:1"] == {"code": "NA", "name": "NA", "labels": ["city", "port"]}


@pytest.mark.parametrize("part", ["_0_0", ""])
def test_ldbc_takes_labels_and_types_from_file_names(tmp_path, part):
    files = {
        f"person{part}.csv": "id|firstName|lastName|birthday\n1|Jo|Ng|86400000\n",
        f"person_isLocatedIn_place{part}.csv": "Person.id|Place.id\n1|1\n",
    }
    found = in_folder(tmp_path, files)
    assert found.pairs("IS_LOCATED_IN") == ["Person:1>Place:1"]
    assert found.nodes["Person:1"]["name"] == "Jo Ng"
    assert found.nodes["Person:1"]["birthday"] == datetime(1970, 1, 2, tzinfo=UTC)


ORDERS = {
    "label": "Order",
    "key": "order_no",
    "links": {
        "customer": {"type": "PLACED", "label": "Customer", "reverse": True},
        "tags": {"type": "TAGGED", "label": "Tag", "separator": "+"},
    },
}


def test_a_mapping_turns_foreign_keys_into_edges(tmp_path):
    lines = {
        "type": "HAS",
        "from": {"column": "order_no", "label": "Order"},
        "to": {"column": "sku", "label": "Item"},
    }
    files = {
        "orders.csv": "order_no,customer,tags,total\n01,7,a + b,5\n02,,,6\n",
        "lines-1.csv": "order_no,sku,qty\n01,x,2\n",
    }
    found = in_folder(tmp_path, files, tables={"orders.csv": ORDERS, "lines-*.csv": lines})
    assert found.nodes == {"Order:01": {"total": 5}, "Order:02": {"total": 6}}
    assert found.edges == [
        ("Order:01", "HAS", "Item:x", {"qty": 2}),
        ("Customer:7", "PLACED", "Order:01", {}),
        ("Order:01", "TAGGED", "Tag:a", {}),
        ("Order:01", "TAGGED", "Tag:b", {}),
    ]


@pytest.mark.parametrize(
    ("header", "cause"),
    [("order_no,custmer,tags", "Did you mean custmer?"), ("id,customer,tags", "key column")],
)
@pytest.mark.parametrize("how", [named, in_folder])
def test_a_mapping_that_does_not_fit_is_refused(tmp_path, header, cause, how):
    files = {"orders.csv": f"{header}\n1,2,3\n", "e.csv": "source,target\na,b\n"}
    assert cause in refusal(tmp_path, files, how, tables={"orders.csv": ORDERS})


def shift(start, end="2025-12-01T00:00Z"):
    return {"rota.csv": f"Engineer,Team,Start,End\nana,core,{start},{end}\n"}


def test_a_rota_time_needs_an_offset_or_a_zone(tmp_path):
    assert "line 2: The time 2025-07-01 09:00 has no offset" in refusal(tmp_path, shift("2025-07-01 09:00"))
    window = {"from": datetime(2025, 7, 1, 8, tzinfo=UTC), "to": datetime(2025, 12, 1, tzinfo=UTC)}
    expected = [("Person:ana", "ONCALL_FOR", "Team:core", window)]
    assert named(tmp_path, shift("2025-07-01 09:00"), timezone="Europe/London").edges == expected
    assert named(tmp_path, shift("2025-07-01T10:00+02:00"), timezone="Asia/Tokyo").edges == expected
    own_zone = "person,team,from,to,timezone\nana,core,2025-07-01 09:00,2025-12-01,Europe/London\n"
    assert named(tmp_path, {"rota.csv": own_zone}).edges == expected


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("2025-10-26 01:30", "clocks change"),
        ("2025-03-30 01:30", "clocks change"),
        ("2026-01-01", "doesn't end after"),
        ("soon", "not a time"),
    ],
)
def test_a_rota_guesses_nothing(tmp_path, start, cause):
    assert cause in refusal(tmp_path, shift(start), timezone="Europe/London")


def test_a_period_is_not_taken_for_two_ends(tmp_path):
    assert "a rota needs" in refusal(tmp_path, {"r.csv": "person,from,to\nana,2025-01-01,2025-02-01\n"})


def test_an_incident_affects_each_service_listed(tmp_path):
    text = """
        id,started_at,service,title,severity
        7,2025-01-02T03:04Z,"web; db",Down,1
        7,2025-01-02T03:04Z,web,Down,1
    """
    found = named(tmp_path, {"incidents.csv": text})
    assert found.pairs("AFFECTED") == ["Incident:7>db", "Incident:7>web"]
    assert found.nodes["Incident:7"] == {
        "name": "7",
        "at": datetime(2025, 1, 2, 3, 4, tzinfo=UTC),
        "summary": "Down",
        "severity": 1,
    }


def test_a_null_foreign_key_makes_no_edge_and_a_repeated_key_is_reported(tmp_path):
    mapping = {"label": "Order", "key": "no", "links": {"by": {"type": "BY", "label": "Customer"}}}
    found = named(tmp_path, {"o.csv": "no,by\n1,NULL\n2,\\N\n3,NA\n3,NA\n"}, tables={"o.csv": mapping})
    assert found.pairs("BY") == ["Order:3>Customer:NA"]
    assert "in by, there is no link for 'NULL'" in found.assumed
    assert "an id is repeated in 1 row" in found.warnings


def test_a_foreign_key_that_leads_to_no_row_is_reported(tmp_path):
    links = {"boss": {"type": "REPORTS_TO", "label": "Person"}, "land": {"type": "LIVES_IN", "label": "Land"}}
    tables = {"people.csv": {"label": "Person", "key": "id", "links": links}}
    found = named(tmp_path, {"people.csv": "id,boss,land\na,b,NO\nb,x,SE\n"}, tables=tables)
    assert found.warnings == (
        "people.csv: it refers to 1 Person key that no source lists (x). Each is a node with no properties."
    )


def test_gephis_label_is_the_type_where_its_type_is_blank(tmp_path):
    found = named(tmp_path, {"e.csv": "Source,Target,Label,Type\na,b,caused,\n"})
    assert found.pairs("caused") == ["a>b"]


def test_a_service_and_its_dependency_are_an_edge(tmp_path):
    assert named(tmp_path, {"e.csv": "Service,Dependency\nweb,db\n"}).pairs() == ["web>db"]
