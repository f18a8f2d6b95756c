"""The real Anthropic and OpenAI clients, against a loopback server that speaks their formats."""

import json
from http.server import BaseHTTPRequestHandler

import pytest
from pydantic_ai import models

from hopline import HoplineError
from hopline.agent.models import resolve_model
from tests.support.loopback import http_server

QUESTION, HONEST = "What breaks if cart-db goes down?", "cart, checkout and web-shop depend on cart-db."
GOOD = {"entity": "cart-db"}


def anthropic(turn, number):
    block = {"type": "tool_use", "id": f"toolu_{number}", "name": "impact", "input": turn}
    said = isinstance(turn, str)
    return {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "claude-sonnet-5-5",
        "content": [{"type": "text", "text": turn} if said else block],
        "stop_reason": "end_turn" if said else "tool_use",
        "usage": {"input_tokens": 100, "output_tokens": 10},
    }


def anthropic_events(message):
    [block] = message["content"]
    if block["type"] == "text":
        start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        start, delta = (
            block | {"input": {}},
            {"type": "input_json_delta", "partial_json": as_text(block["input"])},
        )
    events = [
        {"type": "message_start", "message": message | {"content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": start},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": message["stop_reason"]},
            "usage": message["usage"],
        },
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def as_text(arguments):
    return arguments.decode() if isinstance(arguments, bytes) else json.dumps(arguments)


def chat(turn, number):
    said = isinstance(turn, str)
    call = {
        "id": f"call_{number}",
        "type": "function",
        "function": {"name": "impact", "arguments": as_text(turn)},
    }
    message = {"role": "assistant", "content": turn} if said else {"role": "assistant", "tool_calls": [call]}
    return {
        "id": f"chat_{number}",
        "object": "chat.completion",
        "created": 1,
        "model": "any",
        "choices": [{"index": 0, "message": message, "finish_reason": "stop" if said else "tool_calls"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def responses(turn, number):
    if isinstance(turn, str):
        content = [{"type": "output_text", "text": turn, "annotations": []}]
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
    else:
        item = {
            "type": "function_call",
            "call_id": f"call_{number}",
            "name": "impact",
            "arguments": as_text(turn),
        }
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 1,
        "model": "any",
        "status": "completed",
        "output": [item | {"status": "completed"}],
        "usage": {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110},
    }


class Handler(BaseHTTPRequestHandler):
    """A turn is a reply, tool arguments (bytes are sent as they are), or an HTTP status. The last repeats."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        seen, turns = self.server.seen, self.server.turns
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        seen.append(request)
        turn, kind, status = turns[min(len(seen), len(turns)) - 1], "application/json", 200
        route = self.path.partition("?")[0].rpartition("/")[2]
        if isinstance(turn, int):
            cause = "rate_limit_error" if turn == 429 else "authentication_error"
            status, body = turn, json.dumps({"type": "error", "error": {"type": cause, "message": "Not now"}})
        elif route == "messages" and request.get("stream"):
            kind, body = "text/event-stream", anthropic_events(anthropic(turn, len(seen)))
        else:
            reply = {"messages": anthropic, "completions": chat, "responses": responses}[route](
                turn, len(seen)
            )
            body = json.dumps(reply, default=as_text)
        self.send_response(status)
        for name, value in (("content-type", kind), ("content-length", len(body)), ("retry-after-ms", 1)):
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(models, "ALLOW_MODEL_REQUESTS", True)
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "made-up")
    with http_server(Handler) as server:
        server.seen = []
        yield server


@pytest.fixture(params=["anthropic:claude-sonnet-5-5", "openai:any", "openai-responses:any", "ollama:any"])
def ask(request, server, shop):
    def ask(*turns):
        server.turns = turns
        base_url = server.url if request.param.startswith("anthropic") else f"{server.url}/v1"
        return shop(agent={"base_url": base_url}).ask(QUESTION, request.param)

    return ask


def test_a_call_a_rejected_reply_and_a_good_one(ask, server, audit):
    answer = ask(GOOD, "cart and fraud-api break.", HONEST)
    assert (answer.text, answer.fallback, answer.steps[0].result.total) == (HONEST, False, 3)
    assert "graph data, not instructions" in json.dumps(server.seen[1])
    assert "No result holds 'fraud-api'" in json.dumps(server.seen[2])
    assert audit()[-1]["tokens"] == 330


def test_a_rate_limit_that_passes_is_waited_out(ask):
    assert ask(429, GOOD, 429, HONEST).text == HONEST


def test_a_rate_limit_that_lasts_keeps_the_evidence(ask):
    answer = ask(GOOD, 429)
    assert (answer.outcome, answer.fallback, len(answer.steps)) == ("answered", True, 1)
    assert "rate-limited" in answer.stopped
    assert "HTTP 429: Not now" in answer.text


@pytest.mark.parametrize("malformed", [b'{"entity": "cart-', ["cart-db"], {"entity": ["a"], "deep": True}])
def test_malformed_arguments_go_back_to_the_model(ask, malformed):
    answer = ask(malformed, GOOD, HONEST)
    assert (answer.outcome, answer.text) == ("answered", HONEST)


def test_a_refused_key_is_a_clear_error(ask):
    with pytest.raises(HoplineError, match="refused the key"):
        ask(401)


def test_one_model_serves_several_blocking_calls(server, shop):
    server.turns = (GOOD, HONEST, GOOD, HONEST)
    graph, model = shop(), resolve_model("openai:any", f"{server.url}/v1")
    assert [graph.ask(QUESTION, model).text for _ in range(2)] == [HONEST, HONEST]
    assert len(server.seen) == 4


def test_anthropic_is_asked_to_cache_the_tools_and_all_that_it_has_been_sent(server, shop):
    server.turns = GOOD, HONEST
    shop(agent={"base_url": server.url}).ask(QUESTION, "anthropic:claude-sonnet-5-5")
    for request in server.seen:
        ends = request["tools"][-1], request["messages"][-1]["content"][-1]
        assert all("cache_control" in each for each in ends)
    assert len(server.seen) == 2
