"""A password in what a tool wrote reaches no id, store, export or message."""

import json

import pytest

import hopline

URL = "https://ci:hunter2@repo.example.com/x"
SPAN = {
    "traceId": "a" * 32,
    "spanId": "b" * 16,
    "kind": 3,
    "attributes": [{"key": "peer.service", "value": {"stringValue": "postgres://app:hunter2@db:5432/shop"}}],
}
RESOURCE = {"attributes": [{"key": "service.name", "value": {"stringValue": "web"}}]}
FILES = {
    "image": "services: {web: {image: 'ci:hunter2@repo.example.com/web:7'}}",
    "description": json.dumps(
        {
            "apiVersion": "backstage.io/v1alpha1",
            "kind": "Component",
            "metadata": {"name": "web", "description": f"Clone {URL} and set DB_PASS=hunter2"},
        }
    ),
    "package-url": json.dumps(
        {"bomFormat": "CycloneDX", "components": [{"name": "a", "purl": f"pkg:npm/a@1?repository_url={URL}"}]}
    ),
    "peer": json.dumps({"resourceSpans": [{"resource": RESOURCE, "scopeSpans": [{"spans": [SPAN]}]}]}),
    "commit": f"commit {'a1' * 20}\nAuthor: Ana <ana@example.com>\nDate:   2026-03-01T09:00:00Z\n\n"
    "    Run with --password hunter2\n\nweb/main.py\n",
}


@pytest.mark.parametrize("kind", FILES)
def test_it_is_masked_on_the_way_in(tmp_path, kind):
    (file := tmp_path / "source").write_text(FILES[kind])
    with hopline.connect(tmp_path / "store") as graph:
        report = graph.load(file, infer=True)
        graph.export(tmp_path / "all.jsonl")
    assert report.nodes
    assert "hunter2" not in (tmp_path / "all.jsonl").read_text() + report.model_dump_json()


@pytest.mark.parametrize(
    "graph", ["falkor:/u:hunter2@db", "neo4j:u:hunter2@db", "Falkor://u:hunter2@db", "bolt//u:hunter2@db"]
)
def test_a_mistyped_url_is_not_quoted(graph, tmp_path):
    (config := tmp_path / "hopline.yaml").write_text(f"graph: '{graph}'")
    for given in ({"graph": graph}, {"config": config}):
        with pytest.raises(hopline.HoplineError, match="mistyped URL") as raised:
            hopline.connect(**given).call("schema")
        assert "hunter2" not in str(raised.value)


def test_a_value_that_yaml_takes_for_an_alias_is_not_quoted(tmp_path):
    (file := tmp_path / "compose.yaml").write_text(
        "services:\n  web:\n    environment: {PASSWORD: *hunter2 }\n"
    )
    with pytest.raises(hopline.HoplineError, match="line 3") as raised:
        hopline.connect(file)
    assert "hunter2" not in str(raised.value)
