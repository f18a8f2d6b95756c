import os
from datetime import date
from enum import Enum
from uuid import UUID, uuid4

import pytest
from pydantic import BaseModel, Field

import hopline
from hopline import Entity, HoplineError, Relation


class Mood(Enum):
    CALM = "calm"


class Address(BaseModel):
    street: str


class Person(Entity):
    name: str
    age: int | None = None
    active: bool = True


class Firm(Entity, label="Company", key="number"):
    number: UUID
    name: str
    founded: date
    mood: Mood = Mood.CALM
    tags: set[str] = set()
    address: Address | None = None


class Seat(Entity, key=["row", "place"]):
    row: str
    place: str


class WorksFor(Relation):
    source: Person
    target: Firm | Person
    since: int | None = None


@pytest.fixture
def graph(tmp_path):
    with hopline.connect(tmp_path / "store") as graph:
        yield graph


def properties(graph, entity):
    return graph.call("describe", entity=entity).values["properties"]


def by_initial(texts):
    """Names with the same first letter are alike, and more so if they are as long."""
    return [[10 * (text[0] == letter) for letter in "ABC"] + [len(text) % 2 * 4] for text in texts]


def test_instances_become_nodes_and_edges_merged_by_key(graph):
    firm = Firm(
        number=UUID(int=1), name="Acme", founded=date(1999, 1, 2), tags={"b", "a"}, address={"street": "Elm"}
    )
    first = graph.upsert(WorksFor(source=Person(name="Al", age=30, active=False), target=firm, since=2020))
    assert (first.created, first.updated, first.edges) == (2, 0, 1)
    again = [WorksFor(source=Person(name="Al"), target=firm, since=year) for year in (2021, 2022)]
    second = graph.upsert(again, Person(name="Bo"))
    assert (second.created, second.updated, second.edges) == (1, 2, 1)
    assert properties(graph, "Al") == {"age": 30, "active": False}
    assert properties(graph, "Bo") == {"active": True}
    assert properties(graph, f"Company:{UUID(int=1)}") == {
        "number": str(UUID(int=1)),
        "founded": "1999-01-02",
        "mood": "calm",
        "tags": ["a", "b"],
        "address": {"street": "Elm"},
    }
    [row] = graph.call("describe", entity="Acme").rows
    assert (row["path"][0]["type"], row["edge"]) == ("WORKS_FOR", {"since": 2022})
    assert graph.upsert(again).graph_version == second.graph_version
    assert graph.upsert().created == 0


class Parcel(Entity):
    name: str
    tags: list[str] = []
    sizes: dict[str, int] = Field(default_factory=dict)
    stamps: list[UUID] = Field(default_factory=lambda: [uuid4()])


def test_a_change_in_place_is_written_and_an_untouched_default_is_not(graph):
    graph.upsert(Parcel(name="box", tags=["old"], sizes={"width": 2}))
    before = properties(graph, "box")
    parcel = Parcel(name="box")
    parcel.tags.append("new")
    graph.upsert(parcel)
    assert properties(graph, "box") == before | {"tags": ["new"]}


def job(since=None, target="Bo"):
    return WorksFor(source=Person(name="Al"), target=Person(name=target), since=since)


def test_a_relation_that_another_in_the_call_replaces_is_reported(graph):
    assert graph.upsert(job(2020), job(2020), job(2021, "Cy")).warnings == []
    [warning] = graph.upsert(job(2021), job(2022)).warnings
    assert "only the last were kept: Al -[WORKS_FOR]-> Bo." in warning


def retract(graph, subject, relation, target):
    edge = {"subject": subject, "relation": relation, "object": target}
    graph.call("propose_assertion", **edge, change="retract", evidence="It has ended.")
    review = graph.review()
    assert review.accept(review.proposals()[0].id).status == "accepted"


def test_an_upsert_says_that_a_retracted_edge_stays_out(graph):
    graph.upsert(job())
    retract(graph, "Al", "WORKS_FOR", "Bo")
    report = graph.upsert(job(2020), job(2020, "Cy"))
    assert report.edges == len(graph.call("describe", entity="Al").rows) == 1
    [warning] = report.warnings
    assert "1 edge that a reviewer retracted: Al -[WORKS_FOR]-> Bo." in warning


def test_a_load_says_that_a_retracted_edge_stays_out(graph, tmp_path):
    calls = tmp_path / "calls.csv"
    calls.write_text("source,target\nweb,db\nweb,cart\ncart,db\n")
    graph.load(calls)
    retract(graph, "web", "DEPENDS_ON", "db")
    calls.write_text("source,target\nweb,db\nweb,cart\n")
    [warning] = graph.load(calls).warnings
    assert "1 edge that a reviewer retracted: web -[DEPENDS_ON]-> db." in warning
    calls.write_text("source,target\nweb,cart\ncart,db\n")
    assert graph.load(calls).warnings == []


def test_an_upsert_into_a_loaded_source_says_that_it_stops_syncing(graph, tmp_path):
    calls = tmp_path / "calls.csv"
    calls.write_text("source,target\nweb,db\n")
    [source] = graph.load(calls).sources
    [warning] = graph.upsert(Person(name="Al"), source=source.name).warnings
    assert "sync will leave it alone" in warning
    assert graph.sync().left == [source.name]


def test_a_misspelt_status_of_proposals_is_refused(graph):
    graph.upsert(job())
    with pytest.raises(HoplineError, match=r"status 'acepted'.*accepted"):
        graph.review().proposals("acepted")


def test_the_parts_of_a_key_cannot_run_together(graph):
    assert graph.upsert(Seat(row="a,", place="b"), Seat(row="a", place=",b")).created == 2


def test_near_duplicates_are_reported_and_merged_only_above_the_threshold(graph):
    graph.upsert(Person(name="Anna", age=30), Person(name="Bo"))
    [reported] = graph.upsert(Person(name="Ann"), Person(name="Cy"), embed=by_initial).duplicates
    assert (reported.id, reported.existing, reported.merged) == ("Person:Ann", "Person:Anna", False)
    assert not graph.upsert(Person(name="Bob"), embed=by_initial, merge_above=0.95).duplicates[0].merged
    works = WorksFor(source=Person(name="Anne", age=31), target=Person(name="Cy"))
    report = graph.upsert(works, embed=by_initial, merge_above=0.95)
    assert (report.created, report.duplicates[0].merged) == (0, True)
    assert graph.call("describe", entity="Anne").outcome == "unknown_entity"
    assert properties(graph, "Anna")["age"] == 31
    assert [row["name"] for row in graph.call("describe", entity="Cy").rows] == ["Anna"]


def test_duplicates_within_one_call_are_merged_without_a_loop(graph):
    works = WorksFor(source=Person(name="Anna"), target=Person(name="Anne"))
    report = graph.upsert(works, embed=by_initial, merge_above=0.95)
    assert (report.created, report.updated, report.edges) == (1, 0, 0)


class Keyless(Entity):
    size: int = 1


class Nesting(Entity):
    name: str
    boss: Person


@pytest.mark.parametrize(
    ("item", "options", "message"),
    [
        ({"name": "Al"}, {}, "not dict"),
        (Keyless(), {}, "has no key"),
        (Person(name=" "), {}, "empty 'name'"),
        (Nesting(name="x", boss=Person(name="Al")), {}, "Link the two"),
        (Person(name="Al"), {"merge_above": 0.9}, "needs embeddings"),
        (Person(name="Al"), {"merge_above": 90, "embed": by_initial}, "cosine"),
        (Person(name="Al"), {"embed": lambda texts: [[1.0]]}, "one vector for each"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(graph, tmp_path, item, options, message):
    with pytest.raises(HoplineError, match=message):
        graph.upsert(Person(name="Bo"), item, **options)
    assert not (tmp_path / "store").exists()


def test_a_key_must_be_a_field_and_only_the_owner_writes(tmp_path):
    with pytest.raises(HoplineError, match="no field 'email'"):

        class Wrong(Entity, key="email"):
            name: str

    guest = hopline.Principal(name="guest")
    with hopline.connect(tmp_path, principal=guest) as graph, pytest.raises(HoplineError, match="owner"):
        graph.upsert(Person(name="Al"))


@pytest.mark.skipif(
    "HOPLINE_TEST_EMBEDDINGS" not in os.environ, reason="HOPLINE_TEST_EMBEDDINGS names no model"
)
def test_with_a_real_embedding_model(tmp_path):
    with hopline.connect(tmp_path / "store", {"embeddings": os.environ["HOPLINE_TEST_EMBEDDINGS"]}) as graph:
        graph.upsert(Person(name="Acme Corporation"), Person(name="Globex"))
        report = graph.upsert(Person(name="Acme Corp"), Person(name="Initech"), merge_above=0.9)
    assert [(each.id, each.existing) for each in report.duplicates] == [
        ("Person:Acme Corp", "Person:Acme Corporation")
    ]
