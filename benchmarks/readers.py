"""Reading files: ten times the input should cost about ten times the time."""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import timed_in_turn
from hopline.sources.options import ReadOptions
from hopline.sources.read_files import read


def _csv(size):
    return {
        "e.csv": "source,target,type,ms\n"
        + "".join(f"s{n},s{n // 3},T{n % 3},{n % 97}.5\n" for n in range(size))
    }


def _compose(size):
    return {
        "compose.yaml": "services:\n" + "".join(f"  s{n}: {{depends_on: [s{n // 3}]}}\n" for n in range(size))
    }


def _catalog(size):
    head = "apiVersion: backstage.io/v1alpha1\nkind: Component\n"
    spec = "metadata: {{name: s{}}}\nspec: {{owner: t, dependsOn: ['component:s{}']}}"
    return {f"{n}.yaml": head + spec.format(n, n // 3) for n in range(size)}


def _traces(size):
    def line(n):
        resource = {"attributes": [{"key": "service.name", "value": {"stringValue": f"s{n % 50}"}}]}
        span = {"traceId": "t", "spanId": f"a{n}", "parentSpanId": f"a{n // 3}"}
        return json.dumps({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [span]}]}]})

    return {"t.jsonl": "\n".join(map(line, range(size)))}


def _bill(size):
    components = [{"bom-ref": f"p{n}", "name": f"p{n}"} for n in range(size)]
    needs = [{"ref": f"p{n}", "dependsOn": [f"p{n // 3}"]} for n in range(size)]
    return {"b.json": json.dumps({"bomFormat": "CycloneDX", "components": components, "dependencies": needs})}


def _lock(size):
    needs = {
        f"node_modules/p{n}": {"version": "1.0.0", "dependencies": {f"p{n // 3}": "*"}} for n in range(size)
    }
    return {"package-lock.json": json.dumps({"lockfileVersion": 3, "packages": {"": {}, **needs}}, indent=1)}


def _graphml(size):
    body = "".join(f'<node id="{n}"/><edge source="{n}" target="{n // 3}"/>' for n in range(size))
    return {"g.graphml": f"<graphml><graph>{body}</graph></graphml>"}


_INPUTS = (
    ("CSV rows", _csv, 100_000),
    ("Compose services", _compose, 1_000),
    ("catalog files", _catalog, 200),
    ("OTLP spans", _traces, 3_000),
    ("CycloneDX components", _bill, 3_000),
    ("locked packages", _lock, 2_000),
    ("GraphML nodes", _graphml, 5_000),
)


def run(report, estate):
    for what, make, size in _INPUTS:
        with TemporaryDirectory() as large, TemporaryDirectory() as small:
            reads = []
            for folder, count in ((Path(large), 10 * size), (Path(small), size)):
                for name, text in make(count).items():
                    (folder / name).write_text(text)
                reads.append(partial(read, [folder], ReadOptions(), base=folder))
            report.within(f"{10 * size:,} {what} against {size:,}", *timed_in_turn(*reads, rounds=3), 15)
