"""The page behind a real nginx, with the block that the manual gives."""

import re
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.agent import Script, call
from tests.support.page import KAFKA, press, row, sign_in
from tests.support.server_processes import free_port
from tests.support.serving import program, running, tokens, wait_until, with_model

pytestmark = pytest.mark.xdist_group("browser")

MANUAL = Path(__file__).parents[3] / "docs" / "serving.md"
DEBIANS_PARAMETERS = Path("/etc/nginx/proxy_params")


@contextmanager
def nginx(folder, upstream):
    """Serves `upstream` at the root and under /hopline/, on a port of its own."""
    command, port = program("nginx"), free_port()
    if not DEBIANS_PARAMETERS.exists():
        pytest.skip("This nginx is not Debian's")
    [block] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    block = block.replace("http://127.0.0.1:8000", upstream).replace("proxy_params", str(DEBIANS_PARAMETERS))
    buffers = [f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")]
    (configuration := folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
        f"http {{ access_log off; {' '.join(buffers)}\n"
        f"server {{ listen 127.0.0.1:{port}; {block} {block.replace('/hopline/', '/')} }} }}"
    )
    with subprocess.Popen([command, "-p", folder, "-c", configuration, "-e", "stderr"]) as process:
        try:
            wait_until(lambda: (folder / "pid").exists())
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.mark.parametrize("path", ["/", "/hopline"])
def test_a_streamed_answer_comes_through(page, tmp_path, path):
    may_reply = threading.Event()
    model = Script(call("blast_radius", entity="kafka"), lambda: may_reply.wait(60) and "analytics is hit.")
    graph = with_model("demo:ops", model, config={"tokens": tokens(ops={"owner": True})})
    with running(graph) as url, nginx(tmp_path, url) as proxy:
        page.goto(proxy + path)
        sign_in(page, "hl_ops")
        press(page, KAFKA)
        expect(page.locator(".waiting .steps li")).to_contain_text("blast_radius")
        may_reply.set()
        expect(row(page, "checkout")).to_be_visible()
        foreign = {"Origin": "https://other.example", "Authorization": "Bearer hl_ops"}
        assert httpx.get(f"{proxy}/v1/health", headers=foreign).status_code == 403


def test_with_no_tokens_the_page_says_what_a_proxy_needs(page, demo, tmp_path):
    with nginx(tmp_path, demo) as proxy:
        page.goto(proxy)
        expect(page.get_by_role("alert")).to_contain_text("hopline token")
