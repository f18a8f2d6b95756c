import subprocess
import sys

import hopline
from tests.support.serving import bearer, running, tokens

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_schemathesis_finds_no_server_error_and_no_undocumented_reply(tmp_path):
    config = {"tokens": tokens(fuzz={"owner": True}), "state": str(tmp_path / "state")}
    with running(hopline.connect("demo:ops", config=config)) as url:
        options = [
            "--seed=1",
            "--max-examples=6",
            "--phases=fuzzing",
            f"--checks={CHECKS}",
            "--generation-database=none",
        ]
        header = "Authorization: " + bearer("fuzz")["Authorization"]
        run = subprocess.run(
            [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", "-H", header, *options],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "generated" in run.stdout
