import json

import hopline
from hopline.core.batches import Edge, Node
from hopline.engines.embedded.store import EmbeddedStore
from tests.support.graphs import source, write

OLD_KEY = "pkg:maven/org.sample/logkit@2.1.0?type=jar"
NEW_ID = "Package:pkg:maven/org.sample/logkit@2.1.0"


def fill_as_before(graph, folder):
    """A note and a retraction on a package, whose URL is spelt as an earlier release stored it."""
    app = {"bom-ref": "app", "name": "app", "purl": "pkg:maven/org.sample/app@1"}
    bill = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "components": [app, {"bom-ref": "log", "name": "logkit", "purl": OLD_KEY}],
        "dependencies": [{"ref": "app", "dependsOn": ["log"]}],
    }
    (folder / "bom.json").write_text(json.dumps(bill))
    [loaded] = graph.load(folder / "bom.json").sources
    ends = [Node("Package", app["purl"], "app"), Node("Package", OLD_KEY, "logkit")]
    write(graph, source([*ends, Edge(ends[0].end, "DEPENDS_ON", ends[1].end)], loaded.name))
    graph.call("remember", entity="logkit", text="It is pinned.")
    retracted = {"subject": "app", "relation": "DEPENDS_ON", "object": "logkit", "change": "retract"}
    graph.review().accept(graph.call("propose_assertion", evidence="Unused.", **retracted).values["proposal"])


def test_a_note_and_a_retraction_follow_a_package_in_the_same_version(engine_url, tmp_path):
    with hopline.connect(engine_url) as graph:
        fill_as_before(graph, tmp_path)
        before = graph.call("schema").graph_version
        report = graph.load(tmp_path / "bom.json")
        assert (report.edges, report.graph_version) == (0, before + 1)
        assert [note["entity_id"] for note in graph.call("recall", entity="logkit").rows] == [NEW_ID]


def test_a_note_that_is_corrected_during_the_load_still_follows(tmp_path, monkeypatch):
    real_write = EmbeddedStore.write

    def overtaken(store, change):
        if any(record.kind == "memory" for record in change.put):
            monkeypatch.undo()
            [note] = graph.call("recall", entity="logkit").rows
            graph.call("correct", memory=note["id"], text="It floats.")
        return real_write(store, change)

    with hopline.connect(tmp_path / "store") as graph:
        fill_as_before(graph, tmp_path)
        monkeypatch.setattr(EmbeddedStore, "write", overtaken)
        assert graph.load(tmp_path / "bom.json").edges == 0
        [note] = graph.call("recall", entity="logkit").rows
    assert (note["text"], note["entity_id"]) == ("It floats.", NEW_ID)


def test_a_note_follows_a_node_whose_table_of_edges_becomes_a_list_of_services(tmp_path):
    table = tmp_path / "estate.csv"
    table.write_text("service,depends_on,owner\nweb,db,shop\n")
    with hopline.connect(tmp_path / "store") as graph:
        graph.load(table)
        graph.call("remember", entity="Entity:web", text="It is slow to start.")
        table.write_text(table.read_text() + "db,,data\n")
        graph.load(table)
        assert [note["entity_id"] for note in graph.call("recall", entity="web").rows] == ["Service:web"]
