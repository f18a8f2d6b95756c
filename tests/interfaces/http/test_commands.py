import json
import platform
import signal
import subprocess
import sys

import httpx
import pytest
import yaml

import hopline
from hopline.interfaces.http import listener
from tests.support import command
from tests.support.serving import tokens


def written(tmp_path, **config):
    (path := tmp_path / "hopline.yaml").write_text(yaml.safe_dump(config))
    return path


@pytest.fixture
def _never_binding(monkeypatch):
    monkeypatch.setattr(listener, "listen", lambda host, port: pytest.fail(f"It went on to bind {host}."))


def test_a_token_made_by_the_command_opens_the_service(tmp_path):
    principals = {"teams": {"nodes": [{"label": "Team"}]}}
    printed = command.hopline(
        "token", "ci", "--as", "teams", "--config", written(tmp_path, principals=principals)
    ).stdout
    [secret] = [line for line in printed.splitlines() if line.startswith("hl_")]
    config = written(tmp_path, principals=principals, **yaml.safe_load(printed[printed.index("tokens:") :]))
    assert secret not in config.read_text()

    serve = [
        sys.executable,
        "-m",
        "hopline",
        "serve",
        "-g",
        "demo:ops",
        "--port",
        "0",
        "--json",
        "--config",
        config,
    ]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            schema = httpx.get(
                f"{url}/v1/schema", headers={"Authorization": f"Bearer {secret}"}, timeout=60
            ).json()
        finally:
            server.send_signal(signal.SIGINT)
        assert server.communicate(timeout=60) == (b"", b"")
    assert url.startswith("http://127.0.0.1:")
    assert [each["label"] for each in schema["values"]["labels"]] == ["Team"]
    assert server.returncode == 0


@pytest.mark.parametrize("whose", [[], ["--owner", "--as", "x"], ["--as", "nobody"]])
def test_a_token_must_name_a_known_holder(whose):
    assert "hl_" not in command.hopline("token", "ci", *whose, status=2).output


@pytest.mark.usefixtures("_never_binding")
@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "graph.example", "localhost.example"])
def test_it_binds_only_to_loopback_without_tokens(host):
    assert "needs tokens" in command.hopline("serve", "-g", "demo:ops", "--host", host, status=2).stderr


def test_with_tokens_any_address_is_allowed():
    with hopline.connect("demo:ops", config={"tokens": tokens(ci={"owner": True})}) as graph:
        assert listener.check_exposure(graph, "0.0.0.0") is None


@pytest.mark.usefixtures("_never_binding")
@pytest.mark.parametrize(
    ("config", "says"),
    [
        ({"server": {"hosts": ["graph.example"]}}, "needs tokens"),
        ({"tokens": tokens(ci={})}, "either 'principal: NAME' or 'owner: true'"),
        ({"tokens": tokens(ci={"principal": "gone"})}, "no principal 'gone'"),
        (
            {"tokens": tokens(ci={"principal": "p", "tenant": "x"}), "principals": {"p": {}}},
            "may not use tenant",
        ),
        ({"tokens": {name: tokens(ci={"owner": True})["ci"] for name in "ab"}}, "same hash"),
        ({"tokens": {"ci": {"hash": "hl_the_secret_itself", "owner": True}}}, "hash"),
    ],
)
def test_an_unsound_configuration_stops_it(tmp_path, config, says):
    message = command.hopline(
        "serve", "-g", "demo:ops", "--config", written(tmp_path, **config), status=2
    ).stderr
    assert says in message
    assert "the_secret" not in message


def test_a_port_in_use_is_a_clear_error():
    with listener.listen("127.0.0.1", 0) as taken:
        failed = command.hopline("serve", "-g", "demo:ops", "--port", taken.getsockname()[1], status=2)
    assert "Try another --port" in failed.stderr


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it counts glibc's heaps")
def test_the_services_threads_share_one_heap(monkeypatch):
    for name in ("ARROW_DEFAULT_MEMORY_POOL", "MALLOC_ARENA_MAX"):
        monkeypatch.delenv(name, raising=False)
    program = """
import ctypes, sys, threading
from hopline.interfaces.cli import build_app
build_app()(["serve", "-g", "demo:ops", "--tool", "nope"], standalone_mode=False)
(thread := threading.Thread(target=bytearray, args=[10_000])).start()
thread.join()
ctypes.CDLL(None).malloc_stats()
print(sys.modules["pyarrow"].default_memory_pool().backend_name)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.stdout, ended.stderr.count("Arena ")) == ("system\n", 1)
