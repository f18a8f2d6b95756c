"""Reloads: what they remember, what they skip, and where they can fetch from."""

import io
import json
import os
import random
import shutil
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

import hopline
from hopline.graph.loads import input_group
from hopline.interfaces.http.periodic_sync import syncing
from hopline.sources import read_files
from tests.support import command
from tests.support.loopback import http_server
from tests.support.serving import wait_until

SHOP = Path(__file__).parents[2] / "examples" / "shop"
COMPOSE = "services:\n  web: {image: web, environment: {DB_HOST: db}}\n  db: {image: db}\n"


@pytest.fixture
def graph(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with hopline.connect() as graph:
        yield graph


@pytest.fixture
def parsed(monkeypatch):
    """The names of the files whose format was looked into."""
    names, detect = [], read_files.detect
    monkeypatch.setattr(read_files, "detect", lambda file: names.append(file.name) or detect(file))
    return names


def edges(path, *pairs):
    path.parent.mkdir(exist_ok=True)
    path.write_text("source,target\n" + "".join(f"{one},{other}\n" for one, other in pairs))


def test_a_reload_keeps_the_options_until_they_are_given_anew(graph, tmp_path):
    (tmp_path / "compose.yaml").write_text(COMPOSE)
    assert graph.load("compose.yaml", infer=True).edges == 1
    again = graph.load("compose.yaml")
    assert (again.edges, again.sources[0].options) == (1, {"infer": True})
    assert "infer=True" in again.assumed[-1]
    assert graph.sync().loads[0].edges == 1
    dropped = graph.load("compose.yaml", infer=False)
    assert (dropped.edges, graph.load("compose.yaml").edges) == (0, 0)


def test_files_loaded_together_keep_their_own_options(graph, tmp_path):
    for name, order in (("a.csv", "dmy"), ("b.csv", "mdy")):
        (tmp_path / name).write_text(f"id,due\n{name[0]},03/04/2025\n")
        graph.load(name, date_order=order)
        (tmp_path / name).write_text(f"id,due\n{name[0]},05/06/2025\n")
    graph.load("a.csv", "b.csv")
    due = [json.dumps(graph.call("describe", entity=each).values) for each in "ab"]
    assert ["2025-06-05" in due[0], "2025-05-06" in due[1]] == [True, True]


def test_a_correction_goes_with_its_file_but_not_with_a_sync_from_elsewhere(tmp_path, monkeypatch):
    shutil.copytree(SHOP, tmp_path / "shop")
    settings = tmp_path / "shop" / "hopline.yaml"
    settings.write_text("sources: {corrections: {add: {checkout: mailer}}}")
    monkeypatch.chdir(settings.parent)
    command.hopline("load", ".")
    monkeypatch.chdir(tmp_path)

    def dependants_after_a_sync():
        with hopline.connect("shop/.hopline") as graph:
            graph.sync()
            return graph.call("impact", entity="mailer").total

    assert dependants_after_a_sync() == 2
    settings.unlink()
    assert dependants_after_a_sync() == 0


def test_a_configuration_with_the_short_ending_is_pointed_out(graph):
    Path("hopline.yml").write_text("sources: {infer: false}")
    assert "Rename it to hopline.yaml" in command.hopline("load", SHOP).stderr


def test_an_alias_outlasts_a_missing_configuration_but_not_its_removal(graph, tmp_path):
    edges(tmp_path / "a.csv", ("web", "pg"))
    with hopline.connect(config={"sources": {"aliases": {"pg": "db"}}}) as configured:
        configured.load("a.csv")
    edges(tmp_path / "a.csv", ("api", "pg"))
    graph.sync()
    assert [row["name"] for row in graph.call("impact", entity="db").rows] == ["api"]
    with hopline.connect(config={}) as changed:
        changed.sync()
    assert graph.call("impact", entity="db").outcome == "unknown_entity"


def test_only_what_changed_is_parsed(graph, tmp_path, parsed, clock):
    edges(one := tmp_path / "data" / "one.csv", ("a", "b"))
    edges(two := tmp_path / "data" / "two.csv", ("b", "c"))
    first = graph.load("data")
    parsed.clear()
    clock.shift(5)
    again = graph.load("data")
    assert (parsed, again.unchanged, again.graph_version) == ([], ["data/one.csv", "data/two.csv"], 1)
    assert again.sources[0].loaded_at > first.sources[0].loaded_at

    edges(one, ("a", "b"))
    before = two.stat()
    edges(two, ("b", "d"))
    os.utime(two, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert graph.load("data").unchanged == ["data/one.csv"]
    assert [name for name in parsed if name.endswith(".csv")] == ["data/two.csv"]
    assert graph.call("impact", entity="d").total == 2
    assert graph.load("data", timezone="UTC").unchanged == []


def test_a_source_that_was_taken_out_or_deleted_is_noticed(graph, tmp_path):
    edges(tmp_path / "data" / "one.csv", ("a", "b"))
    edges(two := tmp_path / "data" / "two.csv", ("b", "c"))
    graph.load("data")
    graph.unload("data/one.csv")
    assert graph.load("data").edges == 2
    two.unlink()
    assert (graph.load("data").removed, graph.load("data").edges) == (["data/two.csv"], 1)


def test_a_named_compose_file_is_read_again_for_the_files_around_it(graph, tmp_path):
    (tmp_path / "compose.yaml").write_text("include: [more/db.yaml]\nservices: {web: {image: web}}\n")
    (tmp_path / "more").mkdir()
    for name in ("one", "two"):
        (tmp_path / "more" / "db.yaml").write_text(f"services: {{{name}: {{image: db}}}}\n")
        graph.load("compose.yaml")
        assert graph.call("describe", entity=name).outcome == "answered"


def test_a_file_that_changes_while_it_is_read_is_read_again(graph, tmp_path, monkeypatch):
    edges(file := tmp_path / "a.csv", ("a", "b"))
    read = input_group.read
    with monkeypatch.context() as patch:
        patch.setattr(input_group, "read", lambda *a, **k: (read(*a, **k), edges(file, ("a", "cc")))[0])
        graph.load("a.csv")
    graph.load("a.csv")
    assert graph.call("impact", entity="cc").total == 1


def test_a_source_that_fails_keeps_its_facts_and_is_stale(graph, tmp_path):
    edges(one := tmp_path / "one.csv", ("a", "b"))
    edges(two := tmp_path / "two.csv", ("b", "c"))
    graph.load("one.csv", "two.csv")
    one.unlink()
    edges(two, ("b", "c"), ("c", "d"))
    assert "one.csv, since" in command.hopline("sync", status=1).stdout
    result = graph.call("impact", entity="d")
    assert (result.total, "1 source couldn't be read" in result.hint) == (3, True)
    assert graph.ask("What depends on d?").text.count("couldn't be read") == 1
    assert ["no such file" in (each.stale or "") for each in graph.sources()] == [True, False]
    edges(one, ("a", "b"))
    assert graph.sync().stale == {}
    assert [each.stale for each in graph.sources()] == [None, None]
    assert graph.call("impact", entity="d").hint is None


@pytest.mark.parametrize("junk", ["", "<html>502</html>", '{"error": "unauthorized"}'])
@pytest.mark.parametrize("name", ["one.csv", "compose.yaml", "compose.override.yaml"])
def test_a_file_that_turns_blank_or_into_junk_keeps_its_facts_and_is_stale(graph, tmp_path, name, junk):
    edges(tmp_path / "data" / "one.csv", ("a", "b"))
    edges(tmp_path / "data" / "two.csv", ("b", "c"))
    (tmp_path / "data" / "compose.yaml").write_text(COMPOSE)
    (tmp_path / "data" / "compose.override.yaml").write_text("services: {mail: {image: mail}}")
    version, file = graph.load("data").graph_version, tmp_path / "data" / name
    file.write_text(junk)
    report = graph.sync()
    assert report.graph_version == version
    assert all(each.stale.startswith(f"data/{name}") for each in graph.sources())
    file.unlink()
    report = graph.sync()
    assert (report.stale, report.graph_version) == ({}, version + 1)


def test_a_table_with_only_its_header_leaves_and_junk_stays_until_it_is_unloaded(graph, tmp_path):
    for name in "abc":
        edges(tmp_path / "data" / f"{name}.csv", (name, "hub"))
    graph.load("data")
    edges(tmp_path / "data" / "a.csv")
    assert graph.sync().loads[0].removed == ["data/a.csv"]
    (tmp_path / "data" / "b.csv").write_text("<html>502</html>")
    assert "unload it" in graph.load("data").warnings[0]
    assert "data/b.csv" in graph.sync().stale
    graph.unload("data/b.csv")
    assert graph.sync().stale == {}


@pytest.mark.parametrize(
    ("whole", "part"), [(["t"], "t/b/2.json"), (["t"], "t/b"), (["t/1.json", "t/b/2.json"], "t/b/2.json")]
)
def test_a_sync_brings_back_the_edges_that_loading_a_part_lost(graph, tmp_path, whole, part):
    (tmp_path / "t" / "b").mkdir(parents=True)
    for name, service, ids in (("1", "web", {"id": "1"}), ("b/2", "cart", {"id": "2", "parentId": "1"})):
        span = {"traceId": "a", "kind": "SERVER", "localEndpoint": {"serviceName": service}, **ids}
        (tmp_path / "t" / f"{name}.json").write_text(json.dumps([span]))
    assert graph.load(*whole).edges == 1
    graph.load(part)
    report = graph.sync()
    assert graph.call("impact", entity="cart").total == 1
    assert graph.sync().graph_version == report.graph_version


def test_a_file_in_a_folder_keeps_options_of_its_own(graph, tmp_path):
    edges(tmp_path / "data" / "a.csv", ("a", "b"))
    edges(tmp_path / "data" / "b.csv", ("b", "c"))
    graph.load("data")
    graph.load("data/a.csv", timezone="Asia/Tokyo")
    graph.sync()
    assert [each.options for each in graph.sources()] == [{"timezone": "Asia/Tokyo"}, {}]


def test_a_file_that_is_read_only_by_name_is_still_synced_beside_its_folder(graph, tmp_path):
    edges(tmp_path / "data" / "a.csv", ("a", "b"))
    edges(file := tmp_path / "data" / "b.conf", ("b", "c"))
    graph.load("data")
    graph.load("data/a.csv", "data/b.conf")
    edges(file, ("b", "d"))
    assert graph.sync().stale == {}
    assert graph.call("impact", entity="d").total == 2
    graph.load("data")
    assert graph.sync().stale == {}


def facts_in(graph):
    return sorted(
        json.dumps({name: value for name, value in row.items() if name != "change"}, sort_keys=True)
        for row in graph.call("graph_changes", since=0, limit=1000).rows
    )


@pytest.mark.parametrize("seed", range(2))
def test_after_any_edits_a_sync_gives_what_a_first_load_would_and_a_second_changes_nothing(
    graph, tmp_path, seed
):
    chance, shop = random.Random(seed), shutil.copytree(SHOP, tmp_path / "shop")
    edges(shop / "more.csv", ("report", "warehouse"))
    originals = {path: path.read_text() for path in sorted(shop.rglob("*")) if path.is_file()}
    graph.load("shop")
    for step in range(6):
        for path in chance.sample(list(originals), step % 3):
            if path.exists() and chance.random() < 0.5:
                path.unlink()
            else:
                path.write_text(
                    originals[path].replace("payments:", chance.choice(["payments:", "billing:"]))
                )
        report = graph.sync() if step % 2 else graph.load("shop")
        with hopline.connect(tmp_path / f"fresh-{step}") as fresh:
            fresh.load("shop")
            assert facts_in(graph) == facts_in(fresh), step
        assert graph.sync().graph_version == report.graph_version, step


def test_purge_says_when_a_sync_would_bring_the_source_back(graph, tmp_path):
    for name in "abc":
        edges(tmp_path / "data" / f"{name}.csv", (name, "hub"))
    graph.load("data")
    with pytest.raises(hopline.HoplineError, match=r"one source at a time\. It has data/a\.csv"):
        graph.purge("data")
    assert "a sync brings it back" in command.hopline("purge", "data/a.csv").stdout
    (tmp_path / "data" / "b.csv").unlink()
    assert graph.purge("data/b.csv").warnings == []


def test_standard_input_warns_when_it_replaces_a_files_source(graph, tmp_path, monkeypatch):
    edges(tmp_path / "a.csv", ("a", "b"))
    graph.load("a.csv")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"source,target\nc,d\n")))
    assert "took its place" in graph.load("-", name="a.csv").warnings[0]


def test_standard_input_is_a_named_source_that_no_folder_takes_out(graph, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(COMPOSE.encode())))
    assert [(each.name, each.format) for each in graph.load("-", name="prod").sources] == [
        ("prod", "compose")
    ]
    edges(tmp_path / "a.csv", ("a", "b"))
    assert graph.load(".").removed == []
    assert graph.sync().left == ["prod"]


@pytest.fixture
def site():
    """A server of whatever is put in `pages`, as (status, headers, body). It notes each request's credentials."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.logins.append(self.headers["Authorization"])
            status, headers, body = server.pages.get(self.path, (404, {}, ""))
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

    with http_server(Handler) as server:
        server.pages, server.logins = {}, []
        yield server


def component(name, *needs):
    spec = {"type": "service", "dependsOn": [f"component:{each}" for each in needs]}
    return {
        "apiVersion": "backstage.io/v1alpha1",
        "kind": "Component",
        "metadata": {"name": name},
        "spec": spec,
    }


def stored_bytes(tmp_path):
    return b"".join(file.read_bytes() for file in (tmp_path / ".hopline").rglob("*") if file.is_file())


def test_a_catalog_is_fetched_page_by_page_and_synced_with_its_token(graph, site, tmp_path, monkeypatch):
    monkeypatch.setenv("CATALOG_TOKEN", "hunter2")
    site.pages["/entities"] = (200, {"Link": '</more>; rel="next"'}, json.dumps([component("web", "cart")]))
    site.pages["/more"] = (200, {}, json.dumps([component("cart", "db"), component("db")]))
    graph.load(f"{site.url}/entities", name="catalog", token_env="CATALOG_TOKEN")
    assert graph.call("impact", entity="db").total == 2
    site.pages["/more"] = (200, {}, json.dumps([component("cart"), component("db")]))
    assert graph.sync().stale == {}
    assert graph.call("impact", entity="db").total == 0
    assert site.logins == ["Bearer hunter2"] * 4
    assert b"hunter2" not in stored_bytes(tmp_path)


def test_backstages_cursor_is_followed(graph, site):
    site.pages["/q"] = (
        200,
        {},
        json.dumps({"items": [component("web", "db")], "pageInfo": {"nextCursor": "x"}}),
    )
    site.pages["/q?cursor=x"] = (200, {}, json.dumps({"items": [component("db", "disk")], "pageInfo": {}}))
    assert graph.load(f"{site.url}/q").types == {"DEPENDS_ON": 2}


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((500, {}, ""), "500"),
        ((206, {"Content-Range": "bytes 0-17/22"}, "source,target\na,b\n"), "206"),
        ((401, {}, ""), "--token-env"),
        ((200, {"Content-Length": 999}, "source,target\na,b\n"), "can't be fetched"),
        ((200, {}, ""), "empty"),
        ((200, {}, "<html><body>Sign in</body></html>"), "feed"),
    ],
)
def test_a_feed_that_fails_keeps_its_facts(graph, site, monkeypatch, tmp_path, page, cause):
    monkeypatch.setenv("FEED_KEY", "hunter2")
    site.pages["/hunter2"] = (200, {}, "source,target\na,b\nb,c\n")
    graph.load(site.url + "/${FEED_KEY}", name="feed")
    assert graph.sync().loads[0].unchanged == ["feed"]
    site.pages["/hunter2"] = page
    assert cause in graph.sync().stale["feed"]
    assert graph.call("impact", entity="c").total == 2
    assert b"hunter2" not in stored_bytes(tmp_path)


def test_a_credential_in_a_url_is_used_and_not_stored(graph, site, tmp_path):
    site.pages["/e?token=hunter2"] = (200, {}, "source,target\na,b\n")
    report = graph.load(site.url.replace("//", "//me:hunter2@") + "/e?token=hunter2")
    assert site.logins[0].startswith("Basic ")
    assert "sync can't fetch it" in report.warnings[-1]
    assert graph.sync().left == [f"{site.url}/e?token=***"]
    assert b"hunter2" not in stored_bytes(tmp_path)


def test_an_export_cannot_make_sync_fetch_anything(graph, site, tmp_path):
    site.pages["/e"] = (200, {}, "source,target\na,b\n")
    graph.load(f"{site.url}/e", name="feed")
    graph.export("all.jsonl")
    forged = json.dumps({"inputs": [f"{site.url}/e"], "token_env": "HOME"})[:-1] + ","
    text = (tmp_path / "all.jsonl").read_text()
    (tmp_path / "all.jsonl").write_text(text.replace('"provenance":{', f'"provenance":{forged}'))
    assert forged in (tmp_path / "all.jsonl").read_text()
    with hopline.connect("other") as other:
        other.load("all.jsonl")
        assert (other.sync().left, len(site.logins)) == (["feed"], 1)


def test_a_service_syncs_while_it_runs(graph, tmp_path):
    edges(file := tmp_path / "a.csv", ("a", "b"))
    graph.load("a.csv")
    edges(file, ("a", "c"))
    with syncing(graph, "1h"):
        wait_until(lambda: graph.call("impact", entity="c").total == 1)
    assert "load" in command.hopline("serve", "-g", "a.csv", "--sync", "5m", status=2).stderr
    assert "duration" in command.hopline("serve", "--sync", "often", status=2).stderr


def test_a_folder_that_was_moved_is_stale_with_its_cure(graph, tmp_path):
    edges(tmp_path / "old" / "needs.csv", ("web", "db"))
    graph.load("old")
    (tmp_path / "old").rename("new")
    graph.load("new")
    assert graph.sync().stale["old/needs.csv"].endswith("hopline unload old")
    graph.unload("old")
    assert not graph.sync().stale
