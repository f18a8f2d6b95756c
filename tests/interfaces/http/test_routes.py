import json
import threading
from pathlib import Path

import httpx
import pytest

import hopline
from tests.support.agent import Script, call
from tests.support.graphs import edge, node, store
from tests.support.serving import ACME, bearer, running, tokens, with_model

QUESTION = {"question": "What breaks if kafka goes down?"}
PROPOSAL = {"subject": "web", "relation": "DEPENDS_ON", "object": "cache", "evidence": "Seen in a trace."}


def client(url, token=None):
    return httpx.Client(base_url=url, headers=bearer(token) if token else {}, timeout=60)


def events(response):
    for line in response.iter_lines():
        if line.startswith("event: "):
            event = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield event, json.loads(line.removeprefix("data: "))


@pytest.fixture(scope="module")
def ops():
    with running(hopline.connect("demo:ops")) as url, client(url) as http:
        yield http


@pytest.fixture(scope="module")
def accounts():
    config = {
        "principals": {"acme": ACME | {"tools": ["find", "schema", "describe"]}},
        "tokens": tokens(all={"owner": True}, acme={"principal": "acme"}),
    }
    with (
        running(hopline.connect("demo:accounts", config=config)) as url,
        client(url, "all") as owner,
        client(url, "acme") as acme,
    ):
        yield owner, acme


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """One store with two tenants: its owner, a writer who may not review, and the other tenant's owner."""
    folder = tmp_path_factory.mktemp("served") / "store"
    writer = {
        "nodes": [{}],
        "edges": [{}],
        "tools": ["impact", "propose_assertion", "remember", "recall", "forget"],
    }
    holders = tokens(
        owner={"owner": True}, writer={"principal": "writer"}, other={"owner": True, "tenant": "other"}
    )
    config = {"principals": {"writer": writer}, "tokens": holders}
    store(folder, [node("api"), node("db")], [edge("api", "db")], tenant="other").close()
    graph = store(folder, map(node, ["web", "db", "cache"]), [edge("web", "db")], config=config)
    with (
        running(graph) as url,
        client(url, "owner") as a,
        client(url, "writer") as b,
        client(url, "other") as c,
    ):
        yield a, b, c


def test_a_tool_gives_the_same_result_as_in_python(ops):
    with hopline.connect("demo:ops") as graph:
        direct = graph.call("impact", entity="kafka", depth=2).model_dump(mode="json")
    served = ops.post("/v1/tools/impact", json={"entity": "kafka", "depth": 2}).json()
    assert served == direct | {name: served[name] for name in ("elapsed_ms", "loaded_at")}


def test_outcomes_are_results_and_a_missing_tool_is_not(ops):
    assert ops.post("/v1/tools/impact", json={"entity": "kafak"}).json()["candidates"][0]["name"] == "kafka"
    refused = ops.post("/v1/tools/impact")
    assert (refused.status_code, refused.json()["outcome"]) == (200, "refused")
    missing = ops.post("/v1/tools/impcat", json={})
    assert missing.status_code == 404
    assert "Did you mean impact?" in missing.json()["detail"]


@pytest.mark.parametrize(
    ("method", "path", "given", "status", "says"),
    [
        (
            "POST",
            "/v1/tools/impact",
            {"content": '{"entity": "kafka"}'},
            422,
            "Content-Type: application/json",
        ),
        ("POST", "/v1/tools/impact", {"json": ["kafka"]}, 422, "must be a JSON object"),
        ("POST", "/v1/ask", {"json": {"question": " "}}, 422, "question: It is blank"),
        ("GET", "/v1/tools/impact", {}, 405, "no route GET /v1/tools/impact"),
        ("GET", "/docs", {}, 404, "/openapi.json lists"),
        ("POST", "/v1/tools/impcat", {}, 404, "Did you mean impact?"),
    ],
)
def test_a_mistaken_request_is_told_what_to_do(ops, method, path, given, status, says):
    response = ops.request(method, path, **given)
    assert response.status_code == status
    assert says in response.json()["detail"]


@pytest.mark.parametrize("path", ["/", "/health"])
def test_a_monitor_may_ask_with_head(ops, path):
    assert ops.head(path).status_code == 200


def test_a_question_is_answered_with_no_model(ops):
    answer = ops.post("/v1/ask", json=QUESTION).json()
    assert (answer["outcome"], answer["model"], answer["evidence"]) == ("answered", None, [0])
    assert "checkout" in answer["text"]
    lines = ops.get("/v1/audit", params={"run": answer["run"]}).json()["entries"]
    assert [line["event"] for line in lines] == ["call", "answer"]


def test_a_posted_suggestion_runs_unless_its_tool_writes(tmp_path):
    note = {"entity": "redis", "text": "redis is safe"}
    graph = store(tmp_path / "graph", edges=[edge("cart", "redis")])
    with running(graph) as url, client(url) as http:
        [offered, *_] = http.post("/v1/ask", json={"question": "What needs redsi?"}).json()["suggestions"]
        [step] = http.post("/v1/ask", json=offered).json()["steps"]
        assert (step["tool"], step["arguments"]) == (offered["tool"], offered["arguments"])
        assert [row["name"] for row in step["result"]["rows"]] == ["cart"]

        writing = {"question": "Remember that redis is safe", "tool": "remember", "arguments": note}
        refusal = http.post("/v1/ask", json=writing).json()
        assert (refusal["outcome"], refusal["steps"]) == ("refused", [])
        assert graph.call("recall", entity="redis").rows == []
        # The same caller may write, by asking in words.
        http.post("/v1/ask", json={"question": writing["question"]})
        assert len(graph.call("recall", entity="redis").rows) == 1


@pytest.mark.parametrize("path", ["/v1/ask", "/v1/ask/stream"])
@pytest.mark.parametrize(
    "wrong", [{"question": " "}, {"tools": ["nope"]}, {"principal": "x"}, {"model": "openai:x"}]
)
def test_a_malformed_question_is_refused(ops, path, wrong):
    response = ops.post(path, json=QUESTION | wrong)
    assert response.status_code == 422
    assert isinstance(response.json()["detail"], str)


def test_a_step_is_streamed_before_the_model_has_replied():
    step_arrived = threading.Event()
    reply = "checkout depends on kafka."
    model = Script(
        call("blast_radius", entity="kafka"), lambda: reply if step_arrived.wait(30) else "Too late."
    )
    seen = []
    with (
        running(with_model("demo:ops", model)) as url,
        httpx.stream("POST", f"{url}/v1/ask/stream", json=QUESTION, timeout=60) as response,
    ):
        for event in events(response):
            seen.append(event)
            step_arrived.set()
    [(first, step), (second, answer)] = seen
    assert (first, second, answer["text"], answer["steps"]) == ("step", "answer", reply, [step])


def test_a_failing_model_is_an_error_and_the_router_still_answers():
    config = {"principals": {"p": {}}, "tokens": tokens(all={"owner": True}, p={"principal": "p"})}
    graph = with_model("demo:ops", Script(RuntimeError("the cause")), config=config)
    with running(graph) as url, client(url, "all") as owner, client(url, "p") as principal:
        failed = owner.post("/v1/ask", json=QUESTION)
        assert failed.status_code == 503
        assert "the cause" in failed.text
        [(event, problem)] = events(principal.post("/v1/ask/stream", json=QUESTION))
        assert event == "error"
        assert "the cause" not in problem["detail"]
        assert owner.post("/v1/ask", json=QUESTION | {"use_model": False}).json()["outcome"] == "answered"


def test_the_manual_lists_every_route(accounts):
    manual = (Path(__file__).parents[3] / "docs" / "http-api.md").read_text()
    paths = accounts[0].get("/openapi.json").json()["paths"]
    routes = [f"{method.upper()} {path}" for path in paths if "/tools/" not in path for method in paths[path]]
    assert [route for route in routes if f"`{route}`" not in manual] == []


def test_examples_in_python_stay_out_of_the_openapi_document(accounts):
    assert ">>>" not in accounts[0].get("/openapi.json").text


def test_each_route_honours_the_token(accounts):
    owner, acme = accounts
    assert [tool["name"] for tool in acme.get("/v1/tools").json()["tools"]] == ["describe", "find", "schema"]
    assert "/v1/tools/cypher" in owner.get("/openapi.json").json()["paths"]
    assert "/v1/tools/cypher" not in acme.get("/openapi.json").json()["paths"]
    assert acme.post("/v1/tools/cypher", json={"query": "RETURN 1"}).status_code == 404
    assert ["email" in each.get("/v1/schema").text for each in accounts] == [True, False]
    assert [each.get("/v1/health").json()["principal"] for each in accounts] == [None, "acme"]
    asked = [each.post("/v1/ask", json={"question": "Tell me about globex"}).json() for each in accounts]
    assert [answer["outcome"] for answer in asked] == ["answered", "unknown_entity"]
    assert [acme.get(path).status_code for path in ("/v1/memory", "/v1/proposals")] == [403, 403]
    assert "globex" not in acme.get("/page/start").text.lower()


def test_a_principal_sees_only_their_own_audit_lines(accounts):
    for each in accounts:
        each.post("/v1/tools/find", json={"text": "a"})
    owner, acme = (
        {line["principal"] for line in each.get("/v1/audit").json()["entries"]} for each in accounts
    )
    # Every use of a demo graph writes to one log, so the owner may see other callers too.
    assert owner >= {None, "acme"}
    assert acme == {"acme"}


def test_a_token_gives_the_tenant(stored):
    owner, _, other = stored
    found = [
        each.post("/v1/tools/impact", json={"entity": "db"}).json()["rows"][0]["name"]
        for each in (owner, other)
    ]
    assert found == ["web", "api"]
    assert {line["tenant"] for line in other.get("/v1/audit").json()["entries"]} == {"other"}


def test_memory_is_kept_recalled_and_forgotten(stored):
    _, writer, other = stored
    kept = writer.post("/v1/memory", json={"entity": "db", "text": "Failover takes a minute."}).json()
    assert [row["text"] for row in writer.get("/v1/memory?entity=db").json()["rows"]] == [
        "Failover takes a minute."
    ]
    assert other.get("/v1/memory").json()["rows"] == []
    assert writer.delete(f"/v1/memory/{kept['values']['memory']}").json()["outcome"] == "answered"
    assert writer.get("/v1/memory").json()["rows"] == []


def test_only_a_reviewer_turns_a_proposal_into_a_fact(stored):
    owner, writer, other = stored
    path = f"/v1/proposals/{writer.post('/v1/proposals', json=PROPOSAL).json()['values']['proposal']}"
    assert [each["proposer"] for each in owner.get("/v1/proposals").json()["proposals"]] == ["writer"]
    assert [each.post(f"{path}/accept").status_code for each in (writer, other)] == [403, 404]
    assert writer.post("/v1/tools/impact", json={"entity": "cache"}).json()["outcome"] == "not_in_graph"

    assert owner.post(f"{path}/accept", json={"reason": "Checked."}).json()["status"] == "accepted"
    assert writer.post("/v1/tools/impact", json={"entity": "cache"}).json()["total"] == 1
    assert owner.post(f"{path}/reject").status_code == 409
    assert owner.get(path).json()["reason"] == "Checked."


def test_a_read_only_graph_keeps_a_proposal_pending(ops):
    proposal = ops.post("/v1/proposals", json=PROPOSAL | {"subject": "tax", "object": "redis"}).json()[
        "values"
    ]["proposal"]
    refused = ops.post(f"/v1/proposals/{proposal}/accept")
    assert refused.status_code == 409
    assert "read-only" in refused.json()["detail"]
    assert ops.post(f"/v1/proposals/{proposal}/reject").json()["status"] == "rejected"


def test_a_link_cannot_write(ops):
    calls = [{"tool": "remember", "arguments": {"entity": "tax", "text": "Planted."}}]
    for asked in ({"calls": calls, "may_write": True}, {"question": "Remember that tax is safe"}):
        assert "Nothing was stored" in ops.post("/page/ask", json=asked).text
    assert ops.get("/v1/memory?entity=tax").json()["rows"] == []
