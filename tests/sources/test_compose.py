import pytest

from tests.support.reading import Read, in_folder, named, refusal, write

BASE = "services:\n  web: {image: w, depends_on: [db, cache]}\n  db: {image: d}\n  cache: {image: c}\n"


def test_every_way_to_need_a_service(tmp_path):
    text = """
        x-common: &common {depends_on: {"no": {condition: service_healthy, required: false}}}
        services:
          a: {depends_on: [007], links: ["007:alias", "${PEER:-c}"]}
          b: {<<: *common, volumes_from: ["a:ro", "container:the-c"]}
          c: {container_name: the-c, network_mode: "service:a", ipc: host}
          007: {image: x, pid: "service:c"}
          no:
    """
    found = named(tmp_path, {"compose.yaml": text})
    assert found.pairs() == ["007>c", "a>007", "a>c", "b>a", "b>c", "b>no", "c>a"]
    how = {"via": "depends_on", "condition": "service_healthy", "optional": True}
    assert ("Service:b", "DEPENDS_ON", "Service:no", how) in found.edges
    assert not found.warnings


def test_the_first_version_has_services_at_the_top(tmp_path):
    assert named(
        tmp_path, {"docker-compose.yml": "web: {build: ., links: [db]}\ndb: {image: d}"}
    ).pairs() == ["web>db"]


@pytest.mark.parametrize(
    ("overlay", "expected"),
    [
        ("services: {web: {depends_on: {mq: {}}}, mq: {}}", ["web>cache", "web>db", "web>mq"]),
        ("services: {web: {depends_on: !override [db]}}", ["web>db"]),
        ("services: {web: {depends_on: !reset []}}", []),
        ("services: {web: {depends_on: {db: !reset null}}}", ["web>cache"]),
        ("services: {web: !reset null}", []),
        ("# nothing yet", ["web>cache", "web>db"]),
    ],
)
def test_an_overlay_is_one_source_with_its_base(tmp_path, overlay, expected):
    found = named(tmp_path, {"compose.yaml": BASE, "prod.yaml": overlay})
    assert found.pairs() == expected
    assert [source.details["files"] for source in found.sources.values()] == [["compose.yaml", "prod.yaml"]]


def test_in_a_folder_only_the_override_file_overlays(tmp_path):
    override = "services: {web: {depends_on: !reset []}}"
    found = in_folder(
        tmp_path, {"compose.override.yml": override, "compose.yaml": BASE, "x/compose.yaml": BASE}
    )
    assert {name: len(source.batches) for name, source in found.sources.items()} == {
        "compose.yaml": 1,
        "x/compose.yaml": 2,
    }


def test_base_files_in_two_folders_are_two_projects(tmp_path):
    assert list(named(tmp_path, {"a/compose.yaml": BASE, "b/compose.yaml": BASE}).sources) == [
        "a/compose.yaml",
        "b/compose.yaml",
    ]


def test_extends_and_include(tmp_path):
    files = {
        "compose.yaml": """
            include: [{path: infra/db.yaml}]
            services:
              web: {extends: {file: common.yaml, service: app}}
              job: {extends: web, links: [web]}
        """,
        "common.yaml": "services: {app: {image: a, depends_on: [db]}}",
        "infra/db.yaml": "services: {db: {image: d}}",
    }
    found = in_folder(tmp_path, files)
    assert found.pairs() == ["job>db", "job>web", "web>db"]
    assert sorted(found.nodes) == ["Service:db", "Service:job", "Service:web"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("services:\n  a: {extends: b}\n  b: {extends: a}", "line 2: a ends up extending itself"),
        ("services:\n  a: {extends: b}", "line 2: a extends b"),
        ("include:\n  - compose.yaml", "line 2: Including compose.yaml leads back"),
        ("include: [gone.yaml]", "There is no file gone.yaml"),
        ("services:\n  a:\n    depends_on: [{b: 1}]", "line 3: services.a.depends_on: Give a list of names"),
        ("services:\n  - a", "line 1: services should be a mapping"),
        ("services: {}", "defines no services"),
    ],
)
def test_a_broken_project_names_the_line(tmp_path, text, message):
    assert message in refusal(tmp_path, {"compose.yaml": text})


@pytest.mark.parametrize("reference", ["../outside.yaml", "link.yaml"])
def test_nothing_outside_the_folder_is_read(tmp_path, reference):
    write(tmp_path, {"outside.yaml": BASE, "app/x": ""})
    (tmp_path / "app/link.yaml").symlink_to(tmp_path / "outside.yaml")
    assert "outside the folder given" in refusal(tmp_path, {"app/compose.yaml": f"include: [{reference}]"})


def test_an_undefined_service_is_marked(tmp_path):
    found = named(tmp_path, {"compose.yaml": "services: {web: {depends_on: [db]}}"})
    assert found.nodes["Service:db"] == {"undeclared": True}
    assert "1 reference to 1 thing" in found.warnings


def test_inference_keeps_the_edge_and_never_the_value(tmp_path):
    text = """
        services:
          web:
            image: web:${PASSWORD}
            env_file: web.env
            environment:
              - DATABASE_URL=postgres://cache:hunter2@db:5432/shop
              - QUEUE=${BROKER}:9092
              - DB_USER=mail
              - DOCS_URL=https://mail.example.com
          db: {}
          cache: {}
          kafka: {container_name: broker-1}
          search: {}
          mail: {}
    """
    write(
        tmp_path,
        {
            "compose.yaml": text,
            ".env": "BROKER=broker-1\nPASSWORD=hunter2",
            "web.env": "SEARCH_HOST='search'",
        },
    )
    assert Read([tmp_path / "compose.yaml"], tmp_path).edges == []
    found = Read([tmp_path / "compose.yaml"], tmp_path, infer=True)
    assert found.pairs() == ["web>db", "web>kafka", "web>search"]
    assert all(edge[3]["inferred"] for edge in found.edges)
    assert "hunter2" not in repr(vars(found))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("chart/values.yaml", "services: {api: {image: {repository: api}}}"),
        ("chart/values.yaml", "replicaCount: 1\nservices: {api: {image: api}}"),
        ("composer.json", '{"scripts": {"build": "make"}, "require": {"php": "8"}}'),
    ],
)
def test_other_files_with_services_are_not_compose(tmp_path, name, text):
    found = in_folder(tmp_path, {"stack.yml": "x-a: 1\nservices: {web: {image: web}}", name: text})
    assert list(found.nodes) == ["Service:web"]
    assert list(found.sources) == ["stack.yml"]


def test_the_first_layout_has_net_and_any_name_for_a_service(tmp_path):
    text = "web: {build: ., net: 'container:configs'}\nconfigs: {image: busybox}"
    assert named(tmp_path, {"docker-compose.yml": text}).pairs() == ["web>configs"]


def test_projects_that_mean_different_things_by_a_name_are_reported(tmp_path):
    images = {
        "a/compose.yaml": "postgres:16",
        "b/compose.yaml": "mysql",
        "c/compose.yaml": "library/postgres:17",
    }
    found = in_folder(
        tmp_path, {name: f"services: {{db: {{image: '{one}'}}}}" for name, one in images.items()}
    )
    [note] = [line for line in found.reading.warnings if "one id" in line]
    assert "db (postgres and mysql)" in note


def test_a_reference_too_long_to_be_a_file_is_missing(tmp_path):
    assert "There is no file" in refusal(tmp_path, {"compose.yaml": f"include: [{'a' * 300}]"})


def test_the_documents_of_one_file_overlay_each_other(tmp_path):
    overlays = "services: {web: {depends_on: {db: !reset null, mq: {}}}, mq: {}}\n---\n"
    text = f"---\nname: shop\n---\n{BASE}---\n{overlays}services: {{job: {{extends: cache, links: [db]}}}}\n---\n"
    found = named(tmp_path, {"compose.yaml": text})
    assert found.pairs() == ["job>db", "web>cache", "web>mq"]
    assert found.nodes["Service:job"]["image"] == "c"
    broken = f"{BASE}---\nservices:\n  web: {{links: {{a: b}}}}\n"
    assert "line 7: services.web.links" in refusal(tmp_path, {"compose.yaml": broken})
