import json

import hopline
from hopline.core.batches import Edge, Node
from tests.support.graphs import source, write

OLD_KEY = "pkg:maven/org.sample/logkit@2.1.0?type=jar"


def test_a_note_and_a_retraction_follow_a_package_to_its_canonical_url(tmp_path):
    app = {"bom-ref": "app", "name": "app", "purl": "pkg:maven/org.sample/app@1"}
    bill = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "components": [app, {"bom-ref": "log", "name": "logkit", "purl": OLD_KEY}],
        "dependencies": [{"ref": "app", "dependsOn": ["log"]}],
    }
    (tmp_path / "bom.json").write_text(json.dumps(bill))
    with hopline.connect(tmp_path / "store") as graph:
        # As format 1's release stored it, with the URL spelt as in the file.
        ends = [Node("Package", app["purl"], "app"), Node("Package", OLD_KEY, "logkit")]
        write(graph, source([*ends, Edge(ends[0].end, "DEPENDS_ON", ends[1].end)], "bom.json"))
        graph.call("remember", entity="logkit", text="It is pinned.")
        retracted = {"subject": "app", "relation": "DEPENDS_ON", "object": "logkit", "change": "retract"}
        graph.review().accept(
            graph.call("propose_assertion", evidence="Unused.", **retracted).values["proposal"]
        )

        assert graph.load(tmp_path / "bom.json").edges == 0
        [note] = graph.call("recall", entity="logkit").rows
    assert note["entity_id"] == "Package:pkg:maven/org.sample/logkit@2.1.0"
