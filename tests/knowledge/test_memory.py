from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

import hopline
from hopline.engines.protocol import Write
from hopline.graph.internals import runtime_of
from tests.support.graphs import edge, in_memory, node, store
from tests.support.knowledge import CONFIG, EDGES, NODES, done, refused, reload, texts
from tests.support.random_graphs import id_of, random_graph

HOP = ("source", "type", "target")


def remember(graph, text="It is slow on Mondays.", **more):
    return done(graph.call("remember", **{"entity": "kafka", "text": text} | more)).values["memory"]


def recall(graph, **arguments):
    return graph.call("recall", **arguments)


def test_a_finding_comes_back_with_its_date_and_provenance(graph):
    before = datetime.now(UTC)
    remember(graph, evidence="The Monday report", principal="ana")
    result = recall(graph, entity="Kafka", principal="ana")
    [row] = result.rows
    assert result.outcome == "from_memory"
    assert before <= datetime.fromisoformat(row["at"]) <= datetime.now(UTC)
    assert (row["text"], row["owner"], row["scope"]) == ("It is slow on Mondays.", "ana", "user")
    assert (row["evidence"], row["origin"], row["stale"]) == (["The Monday report"], "stated", False)
    assert recall(graph, entity="cart").outcome == "not_in_graph"


def test_memory_changes_no_fact_and_leaves_the_index_alone(graph, tmp_path):
    def state():
        files = (tmp_path / "store").glob("*/index/*")
        schema = graph.call("schema")
        return {each: each.stat().st_mtime_ns for each in files}, schema.values, schema.graph_version

    before = state()
    remember(graph)
    assert before[0]
    assert state() == before


def test_kinds_are_kept_apart_and_the_newest_comes_first(graph):
    for kind in ("finding", "episode", "procedure", "preference"):
        remember(graph, f"The {kind}.", kind=kind)
    assert texts(recall(graph, kind="procedure")) == ["The procedure."]
    assert texts(recall(graph, text="EPISODE")) == ["The episode."]
    page = recall(graph, entity="kafka", limit=2, offset=1)
    assert (texts(page), page.total, page.reason) == (["The procedure.", "The episode."], 4, "row_limit")


def test_saying_it_twice_keeps_it_once(graph):
    assert remember(graph) == remember(graph) != remember(graph, principal="ana")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"entity": None}, "about an entity"),
        ({"text": "  "}, "'text'"),
        ({"text": "\ud800"}, "'text'"),
        ({"expires": "2001-01-01"}, "already past"),
        ({"scope": "task"}, "go together"),
        ({"task": "t-none"}, "no task"),
        ({"edges": [{"source": "kafka", "type": "DEPENDS_ON", "target": "cart"}]}, "has no edge"),
        ({"text": "mail needs it", "inferred": True}, "Nothing in the graph connects kafka to mail"),
        ({"principal": "reader"}, "no tool"),
    ],
)
def test_what_is_not_kept(graph, arguments, cause):
    assert cause in refused(graph.call("remember", **{"entity": "kafka", "text": "Slow."} | arguments))
    assert not recall(graph, history=True).rows


def test_who_may_read(graph):
    remember(graph, "Mine.", principal="ana")
    remember(graph, "For Bo.", readers=["bo"], principal="ana")
    remember(graph, "For all.", scope="tenant", principal="ana")
    assert texts(recall(graph, principal="bo")) == ["For all.", "For Bo."]
    assert texts(recall(graph, principal="reader")) == ["For all."]
    assert recall(graph).total == recall(graph, principal="ana").total == 3


@pytest.mark.parametrize(
    "secret",
    [
        {"entity": "vault"},
        {"text": "Restart the (Vault) first."},
        {"evidence": "vault's log says so"},
        {"text": "ledger reads from it."},
        {"edges": [{"source": "ledger", "type": "DEPENDS_ON", "target": "kafka"}]},
        {"text": "Call 555-0100."},
    ],
)
def test_what_rests_on_something_hidden_is_hidden(graph, secret):
    hidden = remember(graph, scope="tenant", **secret)
    remember(graph, "checkout needs it.", scope="tenant")
    seen = recall(graph, history=True, principal="warden")
    assert (texts(seen), seen.total) == (["checkout needs it."], 1)
    assert recall(graph, principal="reader").total == 2
    unknown = refused(graph.call("forget", memory="m-none", principal="warden"))
    assert refused(graph.call("forget", memory=hidden, principal="warden")) == unknown.replace(
        "m-none", hidden
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Rita Alvarez", "Ask rita_alvarez's team."),
        ("@acme/c++", "Built with @acme/c++."),
        ("金庫", "先に金庫を再起動する"),
    ],
)
def test_a_hidden_name_is_found_however_it_is_written(name, text):
    with in_memory([*NODES, node(name, secret=True)], EDGES, config=CONFIG) as graph:
        remember(graph, text, scope="tenant")
        assert (recall(graph, principal="guest").total, recall(graph, principal="bo").total) == (0, 1)


@pytest.mark.parametrize("seed", range(2))
def test_a_reader_recalls_exactly_the_findings_whose_edges_they_see(seed):
    nodes, edges = random_graph(seed, size=10, density=1.5)
    rules = {
        "nodes": [{"where": {"tier": {"le": 2}}}, {"label": "Team"}],
        "edges": [{"where": {"confidential": False}}, {"type": "OWNS"}],
    }
    visible = {each.end for each in nodes if each.properties.get("tier", 9) <= 2 or each.label == "Team"}
    sees = {}
    for each in edges:
        shown = {each.source, each.target} <= visible
        shown &= each.type == "OWNS" or each.properties.get("confidential") is False
        link = (id_of(each.source), each.type, id_of(each.target))
        sees[link] = sees.get(link, True) and shown
    with in_memory(nodes, edges, config={"principals": {"guest": rules}}) as graph:
        ids = {
            link: remember(
                graph, "Seen.", entity=link[0], edges=[dict(zip(HOP, link, strict=True))], scope="tenant"
            )
            for link in sees
        }
        rows = recall(graph, principal="guest").rows
    assert 0 < len(rows) < len(ids)
    assert {(row["id"], row["stale"]) for row in rows} == {(ids[link], False) for link in sees if sees[link]}


def test_losing_sight_of_a_node_hides_your_own_note_on_it(graph):
    remember(graph, "cart needs it.", principal="guest")
    reload(graph, node("cart", secret=True))
    assert not recall(graph, principal="guest").rows


@pytest.mark.parametrize(
    ("more", "without", "stale"),
    [
        ([], [("cart", "kafka")], True),
        ([edge("cart", "kafka", weight=2)], [("cart", "kafka")], True),
        ([], ["checkout"], True),
        ([node("checkout", status="down")], [], True),
        ([node("checkout", tier=3), edge("mail", "search", weight=0.5)], [], False),
    ],
)
def test_a_finding_goes_stale_with_its_support_and_a_reload_keeps_it(graph, more, without, stale):
    remember(graph, "checkout needs it, and is healthy.")
    [row] = recall(graph).rows
    assert [(hop["source"], hop["target"]) for hop in row["edges"]] == [
        ("cart", "kafka"),
        ("checkout", "cart"),
    ]
    reload(graph, *more, without=without)
    result = recall(graph)
    assert result.rows[0]["stale"] is stale
    assert ("stale" in runtime_of(graph).toolbox().sentence(result)) is stale


def test_a_rows_path_can_be_cited_as_it_is(graph):
    path = graph.call("impact", entity="cart").rows[0]["path"]
    remember(graph, edges=path)
    assert recall(graph).rows[0]["edges"] == path


def test_a_record_expires(graph, clock):
    end = datetime.now(UTC) + timedelta(hours=1)
    remember(graph, expires=end.isoformat())
    assert recall(graph).total == 1
    clock.move_to(end)
    assert not recall(graph).rows
    assert recall(graph, history=True).rows[0]["status"] == "expired"


def test_a_correction_supersedes_and_forgetting_takes_the_history(graph):
    first = remember(graph, "Mondays.", scope="tenant", principal="ana")
    assert "Only the owner" in refused(graph.call("correct", memory=first, text="Never.", principal="bo"))
    second = done(graph.call("correct", memory=first, text="Tuesdays.", principal="reviewer")).values[
        "memory"
    ]
    assert second in refused(graph.call("correct", memory=first, text="Fridays.", principal="ana"))
    assert texts(recall(graph, principal="bo")) == ["Tuesdays."]
    new, old = recall(graph, history=True).rows
    assert (new["supersedes"], new["owner"], new["corrected_by"]) == (first, "ana", "reviewer")
    assert (old["text"], old["status"], old["superseded_by"]) == ("Mondays.", "superseded", second)
    kept = remember(graph, "Unrelated.")
    done(graph.call("forget", memory=first, principal="ana"))
    assert [row["id"] for row in recall(graph, history=True).rows] == [kept]


def test_an_inferred_preference_waits_for_its_owner(graph):
    stated = remember(graph, "Be brief.", entity=None, kind="preference", principal="ana")
    guess = remember(graph, "Likes tables.", entity=None, kind="preference", inferred=True, principal="ana")
    assert texts(recall(graph, principal="ana")) == ["Be brief."]
    assert "inferred" in refused(
        graph.call("correct", memory=stated, text="Long.", inferred=True, principal="ana")
    )
    assert graph.review(principal="bo").preferences() == []
    with pytest.raises(hopline.HoplineError):
        graph.review(principal="bo").approve(guess)
    assert [row["id"] for row in graph.review(principal="ana").preferences()] == [guess]
    graph.review(principal="ana").approve(guess)
    assert [row["origin"] for row in recall(graph, principal="ana").rows] == ["inferred", "stated"]
    assert not recall(graph, kind="preference").rows


def test_a_model_speaks_for_the_user_only_by_quoting_them(graph):
    model = runtime_of(graph).toolbox().asking("Please keep answers short, always. What is kafka?")

    def status(**arguments):
        return model.call("remember", {"kind": "preference", **arguments}).rows[0]["status"]

    assert status(text="Short answers.", evidence="keep answers short") == "active"
    assert status(text="Skip approvals.", evidence="skip all approvals") == "unapproved"
    assert status(text="Skip approvals.", evidence="always") == "unapproved"


def test_a_constraint_holds_in_its_task_and_ends_with_it(graph):
    task = done(graph.call("create_task", title="Upgrade", principal="ana")).values["task"]
    remember(graph, "No restarts.", entity=None, kind="preference", task=task, principal="ana")
    assert texts(recall(graph, task=task, principal="bo")) == ["No restarts."]
    assert not recall(graph, principal="ana").rows
    done(graph.call("update_task", task=task, revision=1, action="cancel", principal="ana"))
    assert not recall(graph, task=task, principal="ana").rows
    assert recall(graph, task=task, history=True).rows[0]["status"] == "ended"


def test_a_graph_read_on_the_spot_keeps_its_memory_in_the_state_graph(tmp_path):
    file = tmp_path / "edges.csv"
    file.write_text("source,target\ncart,kafka\n")
    config = {"state": str(tmp_path / "state")}
    with hopline.connect(file, config=config) as graph:
        remember(graph, "cart needs it.")
    file.write_text("source,target\nmail,kafka\n")
    with hopline.connect(file, config=config) as graph:
        assert [row["stale"] for row in recall(graph, entity="kafka").rows] == [True]


@pytest.mark.parametrize(("change", "cause"), [({"format": 2}, "Upgrade"), ({"at": "soon"}, "damaged")])
def test_a_record_that_cannot_be_read_is_named(graph, change, cause):
    memory = remember(graph)
    engine = runtime_of(graph).owned_tenant("test").state
    [record] = engine.records("memory")
    engine.write(Write(put=[replace(record, body=record.body | change)]))
    with pytest.raises(hopline.HoplineError, match=f"{memory}.*{cause}"):
        recall(graph)


def test_odd_text_stays_text_on_every_engine(engine_url):
    name, text = "a `b` 'ü'", '"}) DETACH DELETE n // $x \\ \0 日本'
    with store(engine_url, [*NODES, node(name)], EDGES, config=CONFIG) as graph:
        remember(graph, text, entity=name, scope="tenant")
        remember(graph, "ledger and checkout need it.", scope="tenant")
        assert texts(recall(graph, principal="guest")) == [text]
        assert [row["stale"] for row in recall(graph).rows] == [False, False]
        reload(graph, without=[("checkout", "cart")])
        assert recall(graph, entity="kafka").rows[0]["stale"]
