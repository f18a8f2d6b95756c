"""`hopline risk`, against one load of the same repository."""

import subprocess
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.estate import HOPLINE
from benchmarks.harness import run_process, timed_in_turn

_SERVICES = 200
_FILES_EACH = 20


def run(report, estate):
    with TemporaryDirectory(prefix="hopline-bench-") as scratch:
        folder, stores = Path(scratch) / "shop", (Path(scratch) / f"store{n}" for n in count())
        _write_repository(folder)
        # A removed service is the costly case, since a third graph is then built.
        (folder / "k8s/s7.yaml").unlink()
        (folder / "src/s3/part0.py").write_text('CALLS = "http://s9:80"\n')
        load, risk = timed_in_turn(
            lambda: run_process(HOPLINE, "load", folder, "-g", next(stores)),
            lambda: run_process(HOPLINE, "risk", "--base", "HEAD", "-g", folder),
            rounds=3,
        )
    report.within(f"{_SERVICES} services in {_SERVICES * (_FILES_EACH + 2):,} files", risk, load, 2.5)


def _write_repository(folder):
    (folder / "k8s").mkdir(parents=True)
    for number in range(_SERVICES):
        code = folder / f"src/s{number}"
        code.mkdir(parents=True)
        (code / "Dockerfile").write_text("FROM python:3\n")
        for part in range(_FILES_EACH):
            body = "".join(f"def step{n}(order):\n    return order + {number}\n" for n in range(60))
            (code / f"part{part}.py").write_text(f'CALLS = "http://s{number // (part % 3 + 2)}:80"\n{body}')
        (folder / f"k8s/s{number}.yaml").write_text(_manifest(f"s{number}"))
    git = ["git", "-c", "user.name=Pat Example", "-c", "user.email=pat@example.com"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--message", "Start"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True, capture_output=True)


def _manifest(name):
    return f"""apiVersion: apps/v1
kind: Deployment
metadata: {{name: {name}}}
spec:
  template:
    metadata: {{labels: {{app: {name}}}}}
    spec: {{containers: [{{name: main, image: example/{name}}}]}}
---
apiVersion: v1
kind: Service
metadata: {{name: {name}}}
spec: {{selector: {{app: {name}}}, ports: [{{port: 80}}]}}
"""
