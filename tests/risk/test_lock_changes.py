"""A workspace's lock file lies in no service's folder, and belongs to those that ship from it."""

import json

import pytest

import hopline
from tests.support.command import hopline_json
from tests.support.graphs import names
from tests.support.reading import write
from tests.support.repositories import GitRepository

MEMBERS = {
    "": {"workspaces": ["web", "api", "lib"], "devDependencies": {"tidy": "*"}},
    "web": {"dependencies": {"lib": "*"}},
    "api": {"dependencies": {"ms": "*"}, "devDependencies": {"bundler": "*"}},
    "lib": {"dependencies": {"pad": "*"}, "devDependencies": {"bundler": "*"}},
}
LOCKED = {
    "node_modules/lib": {"link": True, "resolved": "lib"},
    "node_modules/pad": {"version": "1.0.0", "dependencies": {"deep": "*"}},
    "node_modules/deep": {"version": "2.0.0"},
    "node_modules/ms": {"version": "3.0.0", "integrity": "abc"},
    "node_modules/bundler": {"version": "4.0.0", "dev": True},
    "node_modules/tidy": {"version": "5.0.0", "dev": True},
}
WORKSPACE = {
    "compose.yaml": "services: {web: {build: web}, api: {build: api}, jobs: {build: jobs, depends_on: [api]}}",
    "package-lock.json": json.dumps({"lockfileVersion": 3, "packages": MEMBERS | LOCKED}),
    **{f"{name}/Dockerfile": "FROM scratch\n" for name in ("web", "api", "jobs")},
}


def at_risk(repository):
    result = hopline_json("risk", "--base", "main", "-g", repository.folder, status=None)
    return {row["name"]: row["hops"] for row in result["rows"]}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("2.0.0", "2.0.1", {"web": 0}),
        ("4.0.0", "4.1.0", {"api": 0, "jobs": 1}),
        ("5.0.0", "5.1.0", {}),
        ("abc", "def", {"api": 0, "web": 0, "jobs": 1}),
        ('"packages"', "<<<<<<<", {"api": 0, "web": 0, "jobs": 1}),
    ],
)
def test_a_bump_touches_the_members_whose_packages_differ(tmp_path, old, new, expected):
    repository = GitRepository(tmp_path, WORKSPACE)
    repository.edit("package-lock.json", old, new)
    assert at_risk(repository) == expected


def test_a_bump_in_a_go_module_leaves_the_modules_inside_it_alone(tmp_path):
    files = {"go.mod": "module shop\nrequire example.com/a v1.0.0\n", "api/go.mod": "module api\n"}
    files |= {f"{name}/main.go": "package main\n" for name in ("web", "api")}
    repository = GitRepository(tmp_path, WORKSPACE | files)
    repository.edit("go.mod", "v1.0.0", "v1.1.0")
    assert at_risk(repository) == {"web": 0}


def test_in_a_loaded_graph_it_touches_every_member(tmp_path):
    write(tmp_path / "shop", WORKSPACE)
    with hopline.connect(tmp_path / "store") as graph:
        graph.load(tmp_path / "shop")
        for path in ("package-lock.json", str(tmp_path / "shop/package-lock.json")):
            result = graph.call("change_impact", files=[path])
            assert (names(result), result.values["touched"]) == (["api", "web", "jobs"], ["api", "web"])
