"""Lock files: what each service in a repository ships, directly or not, and what is only for development."""

import json

import pytest

import hopline
from tests.support.bills import chain, shippers
from tests.support.reading import in_folder, named, refusal, write

NPM_PACKAGES = {
    "": {
        "name": "web",
        "dependencies": {"app": "^1", "old": "npm:pad@1"},
        "devDependencies": {"tester": "^1"},
    },
    "node_modules/app": {
        "version": "1.0.0",
        "dependencies": {"pad": "^2"},
        "peerDependencies": {"absent": "*"},
    },
    "node_modules/app/node_modules/pad": {"version": "2.0.0"},
    "node_modules/old": {"name": "pad", "version": "1.0.0"},
    "node_modules/pad": {"version": "3.0.0", "dev": True},
    "node_modules/tester": {"version": "1.0.0", "dev": True, "dependencies": {"pad": "^3"}},
}
NPM_1 = {
    "app": {"version": "1.0.0", "requires": {"pad": "^2"}, "dependencies": {"pad": {"version": "2.0.0"}}},
    "old": {"version": "npm:pad@1.0.0"},
    "pad": {"version": "3.0.0", "dev": True},
    "tester": {"version": "1.0.0", "dev": True, "requires": {"pad": "^3"}},
}
PNPM_9 = """
    lockfileVersion: '9.0'
    importers:
      .:
        dependencies:
          app: {specifier: ^1, version: 1.0.0(pad@2.0.0)}
          old: {specifier: npm:pad@1, version: pad@1.0.0}
        devDependencies:
          tester: {specifier: ^1, version: 1.0.0}
    snapshots:
      app@1.0.0(pad@2.0.0): {dependencies: {pad: 2.0.0}}
      tester@1.0.0: {dependencies: {pad: 3.0.0}}
      pad@1.0.0: {}
      pad@2.0.0: {}
      pad@3.0.0: {}
"""
PNPM_5 = """
    lockfileVersion: 5.4
    dependencies: {app: 1.0.0_pad@2.0.0, old: /pad/1.0.0}
    devDependencies: {tester: 1.0.0}
    packages:
      /app/1.0.0_pad@2.0.0: {dependencies: {pad: 2.0.0}}
      /tester/1.0.0: {dependencies: {pad: 3.0.0}}
      /pad/1.0.0: {}
      /pad/2.0.0: {}
      /pad/3.0.0: {}
"""
PNPM_6 = PNPM_5.replace("5.4", "'6.0'").replace("_pad@2.0.0", "(pad@2.0.0)").replace("/1.", "@1.")
PNPM_6 = PNPM_6.replace("/2.", "@2.").replace("/3.", "@3.")


def tables(*packages, top=""):
    """Each package is its name, its version and the rest of its table."""
    return top + "".join(
        f'\n[[package]]\nname = "{name}"\nversion = "{version}"\n{rest}\n' for name, version, rest in packages
    )


def uv_needs(*needs):
    return (
        "[" + ", ".join(f'{{ name = "{name}", version = "{version}.0.0" }}' for name, version in needs) + "]"
    )


PADS = [("pad", f"{major}.0.0", "") for major in "123"]
REGISTRY = 'source = "registry+example"\n'
UV = tables(
    (
        "web",
        "0.1.0",
        f'source = {{ editable = "." }}\ndependencies = {uv_needs(("app", 1), ("pad", 1))}\n'
        f"[package.dev-dependencies]\ndev = {uv_needs(('tester', 1))}",
    ),
    ("app", "1.0.0", f"dependencies = {uv_needs(('pad', 2))}"),
    ("tester", "1.0.0", f"dependencies = {uv_needs(('pad', 3))}"),
    *PADS,
    top="version = 1\n",
)
POETRY = tables(
    ("App", "1.0.0", '[package.dependencies]\nPad = {version = "^2", optional = true}\n'
     'tester = {version = "*", optional = true}\n[package.extras]\nfast = ["pad (>=2)"]\ntest = ["tester"]'),
    ("tester", "1.0.0", '[package.dependencies]\npad = [{version = ">=3,<4"}]'),
    *PADS,
) + "[metadata]\n"  # fmt: skip
POETRY_TABLES = """
    [tool.poetry.dependencies]
    python = "^3.11"
    app = {version = "^1", extras = ["fast"]}
    pad = "~1.0"
    [tool.poetry.group.test.dependencies]
    tester = "*"
"""
PROJECT_TABLES = """
    [project]
    dependencies = ["app[fast] (>=1)", "pad<2; python_version < '3.9'"]
    [dependency-groups]
    test = ["tester", {include-group = "lint"}]
"""
CARGO = tables(
    ("web", "0.1.0", 'dependencies = ["app", "pad 1.0.0", "tester"]'),
    ("app", "1.0.0", f'{REGISTRY}dependencies = ["pad 2.0.0 (registry+example)"]'),
    ("tester", "1.0.0", f'{REGISTRY}dependencies = ["pad 3.0.0"]'),
    *((name, version, REGISTRY) for name, version, _ in PADS),
)
CARGO_TOML = """
    [package]
    name = "web"
    [dependencies]
    app = "1"
    pad = "1"
    [target.'cfg(unix)'.dev-dependencies]
    pad = "1"
    check = {package = "tester", version = "1"}
"""
YARN_1 = """
    # yarn lockfile v1

    app@^1:
      version "1.0.0"
      dependencies:
        pad "^2"

    "old@npm:pad@1":
      version "1.0.0"

    pad@^2, "pad@>= 2 < 3":
      version "2.0.0"

    pad@^3:
      version "3.0.0"

    tester@^1:
      version "1.0.0"
      optionalDependencies:
        pad "^3"
"""
YARN_4 = """
    __metadata:
      version: 8
    "app@npm:^1":
      version: 1.0.0
      resolution: "app@npm:1.0.0"
      dependencies:
        pad: "npm:^2"
    "old@npm:pad@1":
      version: 1.0.0
      resolution: "pad@npm:1.0.0"
    "pad@npm:>= 2 < 3, pad@npm:^2":
      version: 2.0.0
      resolution: "pad@npm:2.0.0"
    "pad@npm:^3":
      version: 3.0.0
      resolution: "pad@npm:3.0.0"
    "tester@npm:^1":
      version: 1.0.0
      resolution: "tester@npm:1.0.0"
      dependencies:
        pad: ^3
    "web@workspace:.":
      version: 0.0.0-use.local
      resolution: "web@workspace:."
      dependencies:
        app: "npm:^1"
        old: "npm:pad@1"
        tester: "npm:^1"
"""
ONE_TREE = {
    "yarn 1": {"yarn.lock": YARN_1, "package.json": json.dumps(NPM_PACKAGES[""])},
    "yarn 4": {"yarn.lock": YARN_4, "package.json": json.dumps(NPM_PACKAGES[""])},
    "npm 3": {"package-lock.json": json.dumps({"lockfileVersion": 3, "packages": NPM_PACKAGES}, indent=1)},
    "npm 1": {
        "package-lock.json": json.dumps({"lockfileVersion": 1, "dependencies": NPM_1}, indent=1),
        "package.json": json.dumps(NPM_PACKAGES[""]),
    },
    "pnpm 9": {"pnpm-lock.yaml": PNPM_9},
    "pnpm 6": {"pnpm-lock.yaml": PNPM_6},
    "pnpm 5": {"pnpm-lock.yaml": PNPM_5},
    "uv": {"uv.lock": UV},
    "poetry 1": {"poetry.lock": POETRY, "pyproject.toml": POETRY_TABLES},
    "poetry 2": {"poetry.lock": POETRY, "pyproject.toml": PROJECT_TABLES},
    "cargo": {"Cargo.lock": CARGO, "Cargo.toml": CARGO_TOML},
}


def repository(folder, files, **services):
    """Each service is built from a folder."""
    compose = {"services": {name: {"build": path} for name, path in services.items()}}
    dockerfiles = {f"{path}/Dockerfile": "FROM scratch" for path in services.values()}
    write(folder, {"compose.yaml": json.dumps(compose), **dockerfiles, **files})
    return hopline.connect(folder)


@pytest.mark.parametrize("kind", ONE_TREE)
def test_each_kind_gives_the_same_tree(tmp_path, kind):
    files = {f"src/site/{name}": text for name, text in ONE_TREE[kind].items()}
    graph = repository(tmp_path, files, shop="src/site", other="src/other")
    results = [graph.call("who_ships", package=f"pad@{major}") for major in "123"]
    assert [
        (row["name"], row["direct"], row.get("through", "").lower(), row["development"])
        for result in results
        for row in result.rows
    ] == [("shop", True, "", False), ("shop", False, "app", False), ("shop", False, "tester", True)]
    cited = results[1].citations[-1]
    assert cited.file == next(iter(files))
    assert "pad" in (tmp_path / cited.file).read_text().split("\n")[cited.line - 1].lower()


def test_yarn_1_finds_a_workspaces_members_by_the_top_manifest(tmp_path):
    manifests = {
        ".": {"workspaces": {"packages": ["apps/*", "./libs/**", "../*"]}},
        "apps/api": {"name": "api", "dependencies": {"shared": "*"}},
        "apps/site": {"name": "site", "devDependencies": {"tester": "^1"}},
        "libs/all/shared": {"name": "shared", "dependencies": {"app": "replaced by resolutions"}},
    }
    files = {f"{folder}/package.json": json.dumps(one) for folder, one in manifests.items()}
    graph = repository(tmp_path, {**files, "yarn.lock": YARN_1}, api="apps/api", site="apps/site")
    rows = [row for major in "23" for row in graph.call("who_ships", package=f"pad@{major}").rows]
    assert [(row["name"], row["development"]) for row in rows] == [("api", False), ("site", True)]


def test_members_of_a_workspace_ship_their_libraries_but_not_those_libraries_tools(tmp_path):
    packages = {
        "": {"name": "top", "devDependencies": {"linter": "*"}},
        "apps/api": {"name": "api", "dependencies": {"shared": "*"}},
        "apps/site": {"name": "site"},
        "libs/shared": {"name": "shared", "dependencies": {"pad": "*"}, "devDependencies": {"linter": "*"}},
        "node_modules/shared": {"resolved": "libs/shared", "link": True},
        "node_modules/pad": {"version": "1.0.0"},
        "node_modules/linter": {"version": "1.0.0", "dev": True},
    }
    lock = json.dumps({"lockfileVersion": 3, "packages": packages})
    graph = repository(tmp_path, {"package-lock.json": lock}, api="apps/api", site="apps/site")
    assert list(map(chain, graph.call("who_ships", package="pad").rows)) == [["api", "shared", "pad"]]
    result = graph.call("who_ships", package="linter")
    assert (result.rows, sorted(result.values["unjoined"])) == ([], ["shared", "top"])


def test_an_extra_is_shipped_only_by_who_asks_for_it(tmp_path):
    lock = tables(
        ("a", "1", 'source = { editable = "a" }\ndependencies = [{ name = "app", extra = ["fast"] }]'),
        ("b", "1", 'source = { editable = "b" }\ndependencies = [{ name = "app" }]'),
        ("app", "1", '[package.optional-dependencies]\nfast = [{ name = "pad" }]'),
        ("pad", "1", ""),
        top="version = 1\n",
    )
    assert shippers(repository(tmp_path, {"uv.lock": lock}, a="a", b="b"), "pad") == {"a": ["1"]}


GO_MOD = """
    module example.com/shop // The shop.

    go 1.22

    require example.com/One/v2 v2.0.0
    require (
        "example.com/forked" v1.0.0
        example.com/deep v0.0.0-20200101000000-abcdef123456 // indirect
        example.com/near v0.0.0
    )
    exclude ()
    replace (
        example.com/forked => example.com/fork v1.1.0
        example.com/deep v9.0.0 => example.com/unused v1.0.0
        example.com/near => ../near
    )
"""


def test_a_go_module_is_shipped_by_the_go_programs_inside_it(tmp_path):
    files = {"go.mod": GO_MOD, "cmd/api/main.go": "package main", "site/index.js": ""}
    files |= {"own/main.go": "package main", "own/go.mod": "module example.com/own"}
    graph = repository(tmp_path, files, api="cmd/api", site="site", own="own")
    assert shippers(graph, "example.com/One") == {"api": ["v2.0.0"]}
    assert shippers(graph, "fork", versions="<1.2") == {"api": ["v1.1.0"]}
    assert shippers(graph, "example.com/near") == {"api": []}
    assert not graph.call("who_ships", package="deep", versions="<0.0.1").rows[0]["direct"]
    assert [graph.call("who_ships", package=name).outcome for name in ("forked", "unused")] == [
        "unknown_entity"
    ] * 2


def test_a_service_built_from_the_top_does_not_ship_every_project_below(tmp_path):
    graph = repository(tmp_path, {"docs/pnpm-lock.yaml": PNPM_9}, shop=".")
    assert [row["label"] for row in graph.call("who_ships", package="pad").rows] == ["Package"]


def test_a_lock_file_is_read_again_when_only_its_manifest_changes(tmp_path):
    lock, manifest = write(tmp_path, ONE_TREE["cargo"])
    with hopline.connect(tmp_path / "store") as graph:
        graph.load(lock)
        manifest.write_text('[package]\nname = "web"\n[dependencies]\ntester = "1"\n')
        graph.load(lock)
        assert shippers(graph, "tester") == {"web": ["1.0.0"]}


def test_an_unchanged_lock_file_is_not_read_again_and_still_follows_its_service(tmp_path):
    repository(tmp_path / "in", {"site/pnpm-lock.yaml": PNPM_9}, shop="site")
    with hopline.connect(tmp_path / "store") as graph:
        graph.load(tmp_path / "in")
        write(tmp_path / "in", {"compose.yaml": "services: {store: {build: site}}"})
        assert [name.rpartition("/")[2] for name in graph.load(tmp_path / "in").unchanged] == [
            "pnpm-lock.yaml"
        ]
        assert shippers(graph, "app") == {"store": ["1.0.0"]}
        assert graph.call("describe", entity="Service:shop").outcome == "unknown_entity"


def test_without_its_manifest_all_that_is_locked_still_counts(tmp_path):
    found = named(tmp_path, {"poetry.lock": POETRY})
    assert "Package:poetry.lock>Package:pkg:pypi/app@1.0.0" in found.pairs()
    assert "that nothing else in it pulls in" in found.assumed


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("Cargo.lock", "[[package]]\n<<<<<<< HEAD\n", "line 2: This is not valid TOML"),
        ("uv.lock", "version = 2\n", "version should be less than or equal to 1"),
        ("package-lock.json", '{"packages": []}', "packages should be a mapping"),
        ("pnpm-lock.yaml", "importers: {}", "lockfileVersion is missing"),
        ("go.mod", "module a\nrequire (\n b v1.0.0\n", "line 2: This require block is never closed"),
        ("go.mod", "module a\nrequire b\n", "line 2: A requirement must be"),
        ("yarn.lock", 'a@1:\n  version "1"\n<<<<<<< HEAD\nb@1:\n', "line 3: This is an unresolved merge"),
        ("Gemfile.lock", "GEM\n  remote: somewhere\n", "syft dir:FOLDER"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, text, message):
    assert message in refusal(tmp_path, {name: text})


def test_a_broken_lock_file_does_not_stop_a_repository_and_all_can_be_left_out(tmp_path):
    files = {"compose.yaml": "services: {a: {image: a}}", "Cargo.lock": "<<<<<<<", "go.mod": GO_MOD}
    assert "Cargo.lock: it was skipped. Line 1" in in_folder(tmp_path, files).warnings
    assert list(in_folder(tmp_path, files, lock_files=False).nodes) == ["Service:a"]
