"""`hopline risk` on repositories that the tests build."""

import os

import pytest

from tests.support.command import hopline, hopline_json
from tests.support.repositories import GitRepository


def risk(repository, *more, status=0):
    return hopline_json("risk", "--base", "main", "-g", repository.folder, *more, status=status)


def hops(result):
    return {row["name"]: row["hops"] for row in result["rows"]}


def pairs(edges):
    return [(hop["source"], hop["target"]) for hop in edges]


def failures(result):
    return [each["message"] for each in result["values"]["failures"]]


def workload(name, app=None, address=None):
    env = f"[{{name: DB_HOST, value: {address}}}]" if address else "[]"
    return f"""
apiVersion: apps/v1
kind: Deployment
metadata: {{name: {name}}}
spec:
  template:
    metadata: {{labels: {{app: {app or name}}}}}
    spec:
      containers:
        - name: main
          image: example/{name}:1
          env: {env}
---
apiVersion: v1
kind: Service
metadata: {{name: {app or name}}}
spec: {{selector: {{app: {app or name}}}}}
"""


def test_a_changed_file_puts_its_service_and_its_dependants_at_risk(shop):
    shop.write({"src/cart/store.go": "package main\n", "README.md": "Changed.\n"})
    result = risk(shop)
    assert [(row["name"], row["hops"], row["tier"], row["owners"]) for row in result["rows"]] == [
        ("cart", 0, 2, ["cart-team"]),
        ("web", 1, 1, ["web-team"]),
    ]
    assert [(each["file"], each["line"]) for each in result["citations"]] == [("compose.yaml", 7)]
    assert result["rows"][0]["files"] == ["src/cart/store.go"]
    assert result["values"]["unmatched_files"] == ["README.md"]
    assert (result["values"]["edges_added"], result["values"]["edges_removed"]) == ([], [])
    shown = hopline("risk", "--base", "main", "-g", shop.folder).stdout
    assert "The change touches cart. Through that it puts 1 service at risk: web." in shown
    assert "compose.yaml:7" in shown


def test_the_repository_is_left_as_it_was_and_none_of_its_programs_run(shop):
    shop.commit({".gitattributes": "*.go filter=mark export-ignore\ncompose.yaml export-ignore\n"})
    shop.git("branch", "--force", "main")
    shop.git("config", "filter.mark.smudge", "touch ran")
    shop.write({"src/cart/new.go": "package main\n"})
    os.utime(shop.folder / "src/reports/main.go", (1, 1))

    def state():
        return {
            path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in shop.folder.rglob("*")
        }

    before = state()
    assert hops(risk(shop)) == {"cart": 0, "web": 1}
    assert state() == before


def test_a_head_is_read_from_git_and_only_its_own_side_of_a_merge_counts(shop):
    shop.commit({"src/web/page.go": "package main\n"})
    shop.git("switch", "main")
    shop.commit({"src/reports/sum.go": "package main\n"})
    shop.write({"src/cart/uncommitted.go": "package main\n"})
    assert hops(risk(shop, "--head", "change")) == {"web": 0}
    shop.git("switch", "change")
    shop.git("merge", "main", "--message", "Merge")
    assert hops(risk(shop, "--head", "HEAD")) == {"web": 0}


def test_a_file_that_moves_touches_both_services(shop):
    shop.git("mv", "src/reports/main.go", "src/web/sum.go")
    assert hops(risk(shop)) == {"reports": 0, "web": 0}


def test_an_edit_to_a_shared_manifest_touches_only_the_services_that_it_is_about(shop):
    shop.edit("compose.yaml", "      CART_URL: http://cart:8080\n", "      REPORTS_URL: http://reports:80\n")
    result = risk(shop)
    assert hops(result) == {"web": 0}
    [added], [removed] = result["values"]["edges_added"], result["values"]["edges_removed"]
    assert (added["target"], added["file"], added["line"], added["inferred"]) == (
        "reports",
        "compose.yaml",
        7,
        True,
    )
    assert (removed["source_id"], removed["target_id"], removed["via"]) == (
        "Service:web",
        "Service:cart",
        "CART_URL",
    )


@pytest.mark.parametrize(
    ("old", "new", "touched"),
    [
        ("driver: local", "driver: none", ["redis"]),
        ("services:", "volumes: {data: {}}\n# A comment.\nservices:", []),
        ("services:", "name: other\nservices:", ["cart", "redis", "reports", "web"]),
    ],
)
def test_what_lies_outside_the_services_own_blocks(shop, old, new, touched):
    shop.edit("compose.yaml", old, new)
    assert risk(shop)["values"]["touched"] == touched


def test_a_shared_library_reaches_the_services_that_are_built_from_it(shop):
    shop.commit(
        {
            "libs/money/go.mod": "module example.com/money\n",
            "libs/money/money.go": "package money\n",
            "src/cart/go.mod": "module example.com/cart\nrequire example.com/money v0.0.0\n"
            "replace example.com/money => ../../libs/money\n",
        }
    )
    shop.git("branch", "--force", "main")
    shop.edit("libs/money/money.go", "money", "money // Changed.")
    result = risk(shop)
    assert (hops(result), result["values"]["libraries"]) == ({"cart": 1, "web": 2}, ["money"])


@pytest.mark.parametrize(
    ("rule", "failing", "passing", "message"),
    [
        ("critical", "src/cart/a.go", "src/reports/a.go", "A critical service is at risk: web."),
        ("unowned", "src/reports/a.go", "src/cart/a.go", "No owner is recorded for reports."),
    ],
)
def test_rules_about_the_services_at_risk(shop, rule, failing, passing, message):
    shop.write({passing: "package main\n"})
    assert failures(risk(shop, "--fail-on", rule)) == []
    shop.write({failing: "package main\n"})
    assert failures(risk(shop, "--fail-on", rule, status=3)) == [message]


def test_a_new_cycle_fails_and_an_old_one_does_not(shop):
    shop.edit("compose.yaml", "      - redis\n", "      - redis\n    environment: {WEB_URL: http://web:80}\n")
    assert [each["rule"] for each in risk(shop)["values"]["warnings"]] == ["cycle"]
    result = risk(shop, "--fail-on", "dangling", "cycle", status=3)
    assert failures(result) == ["There is a new cycle: cart → web → cart (compose.yaml:13)."]
    shop.git("branch", "--force", "main", shop.commit())
    shop.edit("compose.yaml", "      - redis\n", "      - redis\n      - reports\n")
    assert pairs(risk(shop, "--fail-on", "cycle")["values"]["edges_added"]) == [("cart", "reports")]


def test_a_deleted_service_that_is_still_addressed_dangles(shop):
    text = (shop.folder / "compose.yaml").read_text()
    shop.edit("compose.yaml", text[text.index("  cart:") : text.index("  redis:")], "")
    shop.git("rm", "-r", "src/cart")
    result = risk(shop, "--fail-on", "dangling", status=3)
    assert failures(result) == ["web still needs cart, which was removed or renamed (compose.yaml:7)."]
    assert [(row["name"], row["hops"], row.get("removed")) for row in result["rows"]] == [
        ("cart", 0, True),
        ("web", 1, None),
    ]
    assert pairs(result["values"]["edges_removed"]) == [("cart", "redis"), ("web", "cart")]
    shop.edit("compose.yaml", "CART_URL: http://cart:8080", "DEBUG: no")
    assert failures(risk(shop, "--fail-on", "dangling")) == []


def test_a_service_that_nothing_starts_any_more_is_removed_though_its_code_stays(shop):
    text = (shop.folder / "compose.yaml").read_text()
    shop.edit("compose.yaml", text[text.index("  cart:") : text.index("  redis:")], "")
    result = risk(shop, "--fail-on", "dangling", status=3)
    assert failures(result) == ["web still needs cart, which was removed or renamed (compose.yaml:7)."]
    assert [row["name"] for row in result["rows"] if row.get("removed")] == ["cart"]
    shop.edit("compose.yaml", text[text.index("  web:") : text.index("  cart:")], "")
    assert failures(risk(shop, "--fail-on", "dangling")) == []


def test_a_service_that_moves_to_another_platform_is_not_removed(shop):
    shop.write({"src/web/client.go": 'package main\nvar reports = "http://reports:80"\n'})
    shop.git("branch", "--force", "main", shop.commit())
    text = (shop.folder / "compose.yaml").read_text()
    shop.write({"compose.yaml": text[: text.index("  reports:")], "reports.yaml": workload("reports")})
    result = risk(shop, "--fail-on", "dangling")
    assert (hops(result), result["values"]["edges_removed"]) == ({"reports": 0, "web": 1}, [])


def test_an_address_dangles_when_its_service_loses_that_alias(shop):
    shop.edit("compose.yaml", "  cart:\n", "  cart:\n    container_name: baskets\n")
    shop.edit("compose.yaml", "//cart:", "//baskets:")
    shop.git("branch", "--force", "main", shop.commit())
    shop.edit("compose.yaml", "    container_name: baskets\n", "")
    result = risk(shop, "--fail-on", "dangling", status=3)
    assert failures(result) == ["web still needs baskets, which was removed or renamed (compose.yaml:7)."]
    assert hops(result) == {"cart": 0, "web": 1}
    shop.edit("compose.yaml", "//baskets:", "//cart:")
    assert failures(risk(shop, "--fail-on", "dangling")) == []


@pytest.mark.parametrize(
    ("old", "new", "reference", "mended"),
    [("  redis:", "  cache:", "- redis", "- cache"), ("  cart:", "  basket:", "//cart:", "//basket:")],
)
def test_a_renamed_service_dangles_until_its_dependants_follow(shop, old, new, reference, mended):
    shop.edit("compose.yaml", old, new)
    [failure] = risk(shop, "--fail-on", "dangling", status=3)["values"]["failures"]
    assert failure["names"][1] == old.strip(" :")
    shop.edit("compose.yaml", reference, mended)
    assert failures(risk(shop, "--fail-on", "dangling,cycle")) == []


def test_kubernetes_plumbing_is_crossed_and_a_service_keeps_a_renamed_workload_reachable(tmp_path):
    cluster = GitRepository(tmp_path, {"all.yaml": f"{workload('api', address='db')}---{workload('db')}"})
    cluster.edit("all.yaml", "example/db:1", "example/db:2")
    assert hops(risk(cluster)) == {"db": 0, "api": 1}
    cluster.write({"all.yaml": f"{workload('api', address='db')}---{workload('store', app='db')}"})
    assert failures(risk(cluster, "--fail-on", "dangling")) == []
    cluster.write({"all.yaml": workload("api", address="db")})
    [failure] = risk(cluster, "--fail-on", "dangling", status=3)["values"]["failures"]
    assert failure["names"] == ["api", "db"]


def test_a_workload_that_is_renamed_behind_a_service_of_another_name_stays_reachable(tmp_path):
    cluster = GitRepository(
        tmp_path, {"api.yaml": workload("api", address="db"), "db.yaml": workload("old", app="db")}
    )
    cluster.write({"db.yaml": workload("new", app="db")})
    assert failures(risk(cluster, "--fail-on", "dangling")) == []


def test_a_renamed_service_dangles_where_code_names_it_and_its_folder_stays(shop):
    shop.commit({"src/web/client.go": 'package main\nvar reports = "http://reports:80"\n'})
    shop.git("branch", "--force", "main", "HEAD")
    shop.edit("compose.yaml", "  reports:", "  figures:")
    result = risk(shop, "--fail-on", "dangling", status=3)
    assert failures(result) == [
        "web still needs reports, which was removed or renamed (src/web/client.go:2)."
    ]
    assert result["values"]["edges_added"] == []
    assert [hop["target"] for hop in result["rows"][-1]["path"]] == ["reports"]
    shop.edit("compose.yaml", "  figures:", "  figures:\n    container_name: reports")
    assert failures(risk(shop, "--fail-on", "dangling")) == []


@pytest.mark.parametrize(
    ("service", "said"),
    [
        ("", "api still needs svc/db"),
        ("metadata: {name: db-v2}\nspec: {selector: {app: db}}", "api still needs svc/db"),
        (
            "metadata: {name: db}\nspec: {selector: {app: other}}",
            "svc/db selected db, and now selects nothing",
        ),
    ],
)
def test_a_workload_that_loses_its_kubernetes_service_puts_its_callers_at_risk(tmp_path, service, said):
    heading = "---\napiVersion: v1\nkind: Service\n"
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: db, labels: {app: db}}\nspec: {containers: [{image: db}]}\n"
    working = f"{pod}{heading}metadata: {{name: db}}\nspec: {{selector: {{app: db}}}}\n"
    cluster = GitRepository(tmp_path, {"api.yaml": workload("api", address="db"), "db.yaml": working})
    cluster.write({"db.yaml": f"{pod}{heading}{service}" if service else pod})
    result = risk(cluster, "--fail-on", "dangling", status=3)
    assert [failure.startswith(said) for failure in failures(result)] == [True]
    assert hops(result) == {"db": 0, "api": 1}


def test_a_deleted_library_dangles_and_one_that_is_only_dropped_is_untouched(shop):
    manifest = '{"name": "web", "dependencies": {\n"common": "file:../../libs/common"}}'
    shop.commit({"src/web/package.json": manifest, "libs/common/package.json": '{"name": "common"}'})
    shop.git("branch", "--force", "main", "HEAD")
    shop.git("rm", "-r", "libs")
    assert failures(risk(shop, "--fail-on", "dangling", status=3)) == [
        "web still needs common, which was removed or renamed (src/web/package.json:2)."
    ]
    shop.git("reset", "--hard")
    shop.write({"src/web/package.json": '{"name": "web"}'})
    assert risk(shop, "--fail-on", "dangling")["values"]["libraries"] == []


def test_a_change_cannot_pass_by_taking_away_a_tier_or_an_owner(shop):
    shop.edit("compose.yaml", 'labels: {tier: "1"}', "restart: always")
    result = risk(shop, "--fail-on", "critical", status=3)
    assert failures(result) == ["A critical service is at risk: web."]
    assert [(row["tier"], row["critical"]) for row in result["rows"]] == [(1, True)]
    assert "The tier of web changes from 1 to none." in result["message"]
    shop.git("reset", "--hard")
    shop.edit("CODEOWNERS", "/src/cart/ @shop/cart-team\n", "")
    assert failures(risk(shop, "--fail-on", "unowned", status=3)) == ["No owner is recorded for cart."]


@pytest.mark.parametrize("is_run_inside", [True, False])
def test_the_repositorys_own_rules_and_corrections_count(shop, monkeypatch, is_run_inside):
    if is_run_inside:
        monkeypatch.chdir(shop.folder)
    shop.write({"hopline.yaml": "sources: {corrections: {add: {cart: web}}}\nforbid: [{to: {name: web}}]\n"})
    result = risk(shop, "--fail-on", "cycle", status=3)
    assert [failure["rule"] for failure in result["values"]["failures"]] == ["cycle", "forbidden"]


@pytest.mark.parametrize("option", ["--config", "--pack"])
def test_a_forbidden_dependency_fails_only_the_change_that_brings_it(shop, tmp_path, option):
    rules = tmp_path / "rules.yaml"
    rules.write_text("forbid: [{from: {tier: 1}, to: {tier: {ge: 3}}, reason: Tier 1 may not need tier 3.}]")
    shop.edit("compose.yaml", 'tier: "2"', "tier: tier-3")
    assert failures(risk(shop, option, rules, status=3)) == [
        "web may not depend on cart (compose.yaml:7): Tier 1 may not need tier 3."
    ]
    shop.git("branch", "--force", "main", shop.commit())
    shop.write({"src/web/page.go": "package main\n"})
    assert failures(risk(shop, option, rules)) == []


def test_a_rule_may_name_an_owner_and_holds_though_the_change_takes_it_out(shop):
    shop.write({"hopline.yaml": "forbid: [{from: {owner: web-team}, to: {name: redis}}]"})
    shop.git("branch", "--force", "main", shop.commit())
    shop.write({"src/reports/main.go": 'package main\nconst url = "redis://redis:6379"\n'})
    assert failures(risk(shop)) == []
    shop.write({"src/web/main.go": 'package main\nconst url = "redis://redis:6379"\n', "hopline.yaml": "{}"})
    assert failures(risk(shop, status=3)) == ["web may not depend on redis (src/web/main.go:2)."]


def test_a_rule_that_can_match_nothing_is_pointed_out(shop):
    shop.write({"hopline.yaml": "forbid: [{from: {teir: 1}, to: {name: redis}}]"})
    assert "A rule in forbid tests 'teir', which no service has. Did you mean tier?" in risk(shop)["message"]


def test_a_principal_learns_nothing_of_a_service_that_is_hidden_from_them(shop, tmp_path):
    config = tmp_path / "hopline.yaml"
    config.write_text("principals: {guest: {nodes: [{where: {name: {ne: web}}}], edges: [{}]}}")
    shop.write({"src/cart/a.go": "package main\n"})
    assert hops(risk(shop, "--config", config, "--as", "guest")) == {"cart": 0}


def test_the_first_service_a_mended_file_and_a_folder_inside_the_repository(tmp_path):
    repository = GitRepository(tmp_path, {"README.md": "Empty.\n", "shop/notes.md": "Empty.\n"})
    repository.write(
        {"shop/compose.yaml": "services: {web: {image: web, depends_on: [db]}, db: {image: db}}\n"}
    )
    assert pairs(risk(repository)["values"]["edges_added"]) == [("web", "db")]
    repository.edit("shop/compose.yaml", "[db]", "[db")
    repository.commit()
    repository.edit("shop/compose.yaml", "[db", "[db]")
    result = hopline_json("risk", "--base", "main", "-g", tmp_path / "shop")
    assert [(hop["source"], hop["file"]) for hop in result["values"]["edges_added"]] == [
        ("web", "compose.yaml")
    ]


def test_nothing_changed(shop):
    result = risk(shop, "--fail-on", "critical")
    assert (result["rows"], result["message"][:15]) == ([], "Nothing differs")
    shown = hopline("risk", "--base", "main", "-g", shop.folder, "--format", "markdown").stdout
    assert shown.startswith("### There is no change to check\n")


def test_each_mistake_gets_one_message_with_the_cure(shop, tmp_path):
    def refusal(folder, *more):
        result = hopline("risk", "-g", folder, "--base", *more, status=2)
        assert (result.stdout, result.stderr.count("\n")) == ("", 1)
        return result.stderr

    shop.commit({"src/web/a.go": "package main\n"})
    shop.git("clone", "--depth=1", "--no-single-branch", shop.folder.as_uri(), tmp_path / "shallow")
    (tmp_path / "plain").mkdir()
    assert "is not a git repository" in refusal(tmp_path / "plain", "main")
    assert "is not a folder" in refusal(shop.folder / "compose.yaml", "main")
    assert "no branch, tag or commit 'mian'" in refusal(shop.folder, "mian")
    assert "no branch, tag or commit '--all'" in refusal(shop.folder, "main", "--head=--all")
    assert "there is origin/main" in refusal(tmp_path / "shallow", "main")
    assert "git fetch --unshallow" in refusal(tmp_path / "shallow", "origin/main")
    assert "git fetch --unshallow" in refusal(tmp_path / "shallow", "HEAD~1")
    assert "cycle" in refusal(shop.folder, "main", "--fail-on", "cycles")


def test_a_variable_in_an_env_file_touches_the_services_that_use_it(shop):
    shop.edit("compose.yaml", "redis:7", "redis:${REDIS_TAG}")
    shop.git("branch", "--force", "main", shop.commit({".env": "REDIS_TAG=7\nUNUSED=1\n"}))
    shop.write({".env": "REDIS_TAG=8\nUNUSED=2\n"})
    assert hops(risk(shop)) == {"redis": 0, "cart": 1, "web": 2}


@pytest.mark.parametrize(
    ("file", "old", "new", "touched"),
    [
        ("settings.yaml", "slow", "fast", ["api"]),
        ("door.yaml", "a.example.com", "b.example.com", ["web"]),
        ("kustomization.yaml", "newTag: '1'", "newTag: '2'", ["web"]),
    ],
)
def test_plumbing_in_a_file_of_its_own_touches_the_workload_that_it_serves(tmp_path, file, old, new, touched):
    backend = "{http: {paths: [{backend: {service: {name: web}}}]}, host: a.example.com}"
    files = {
        "api.yaml": workload("api").replace("env: []", "envFrom: [{configMapRef: {name: settings}}]"),
        "web.yaml": workload("web"),
        "settings.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {MODE: slow}}",
        "door.yaml": "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: door}\n"
        f"spec: {{rules: [{backend}]}}\n",
        "kustomization.yaml": "resources: [api.yaml, web.yaml, settings.yaml, door.yaml]\n"
        "images: [{name: example/web, newTag: '1'}]\n",
    }
    cluster = GitRepository(tmp_path, files)
    cluster.edit(file, old, new)
    assert risk(cluster)["values"]["touched"] == touched


def test_links_and_a_file_that_becomes_a_folder_stay_inside_the_copy(shop, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (shop.folder / "src/web/data").symlink_to(outside)
    shop.git("branch", "--force", "main", shop.commit({"src/cart/notes": "A file.\n"}))
    for name in ("src/web/data", "src/cart/notes"):
        (shop.folder / name).unlink()
    shop.commit({"src/web/data/a.txt": "New.\n", "src/cart/notes/b.txt": "New.\n"})
    assert hops(risk(shop, "--head", "HEAD")) == {"cart": 0, "web": 0}
    assert list(outside.iterdir()) == []


def test_a_tracked_file_counts_though_gitignore_lists_it(shop):
    shop.git("branch", "--force", "main", shop.commit({"src/reports/a.conf": "url=redis://redis:6379\n"}))
    shop.write({".gitignore": "*.conf\n", "src/web/local.conf": "url=redis://redis:6379\n"})
    values = risk(shop)["values"]
    assert (values["edges_added"], values["edges_removed"], values["files_count"]) == ([], [], 1)


@pytest.mark.parametrize("owners_file", ["CODEOWNERS", ".github/CODEOWNERS"])
def test_a_subfolder_has_the_owners_and_the_rules_at_the_top(tmp_path, owners_file):
    files = {
        "apps/shop/compose.yaml": "services: {web: {build: web}, db: {image: db}}\n",
        "apps/shop/web/Dockerfile": "FROM scratch\n",
        "apps/other.md": "Not the shop's.\n",
        owners_file: "/apps/shop/web/ @shop/web-team\n",
        "hopline.yaml": "forbid: [{to: {name: db}}]\n",
    }
    repository = GitRepository(tmp_path, files)

    def risk_inside(*more, status=0):
        folder = tmp_path / "apps/shop"
        return hopline_json(
            "risk", "--base", "main", "-g", folder, "--fail-on", "unowned", *more, status=status
        )

    repository.git("switch", "--create", "change")
    repository.write({"apps/shop/web/a.go": "package main\n", "apps/other.md": "Changed.\n"})
    result = risk_inside()
    assert ([row["owners"] for row in result["rows"]], result["values"]["files_count"]) == ([["web-team"]], 1)
    repository.write(
        {"apps/shop/web/a.go": 'var url = "http://db:80"\n', owners_file: "", "hopline.yaml": "{}"}
    )
    expected = ["web may not depend on db (web/a.go:1).", "No owner is recorded for web."]
    assert failures(risk_inside(status=3)) == expected
    assert failures(risk_inside("--head", repository.commit(), status=3)) == expected


@pytest.mark.parametrize("target", ["../../conf/app.conf", "../../conf"])
def test_a_file_behind_a_link_belongs_to_the_service_that_has_the_link(shop, target):
    shop.write({"conf/app.conf": "url=redis://redis:6379\n"})
    (shop.folder / "src/reports/settings").symlink_to(target)
    shop.git("branch", "--force", "main", shop.commit())
    shop.edit("conf/app.conf", "6379", "6380")
    assert hops(risk(shop)) == {"reports": 0}
    shop.git("reset", "--hard")
    shop.edit("compose.yaml", "  redis:", "  cache:")
    said = failures(risk(shop, "--fail-on", "dangling", status=3))
    assert "reports still needs redis, which was removed or renamed (conf/app.conf:1)." in said


def test_a_change_of_owner_is_reported_and_a_lost_owner_is_still_named(shop):
    shop.edit("CODEOWNERS", "cart-team", "web-team")
    assert risk(shop)["message"].startswith(
        "The change touches no service. The owner of cart changes from cart-team to web-team."
    )
    shop.git("reset", "--hard")
    shop.git("rm", "-r", "src/cart")
    result = risk(shop, "--fail-on", "unowned", status=3)
    assert [row["owners"] for row in result["rows"]] == [["cart-team"], ["web-team"]]
    assert "The owner of cart changes from cart-team to none." in result["message"]


def test_line_endings_are_a_change_unless_git_converts_them(shop):
    (shop.folder / "src/reports/main.go").write_bytes(b"package main\r\n")
    shop.git("config", "core.autocrlf", "false")
    assert hops(risk(shop)) == {"reports": 0}
    shop.write({".git/info/attributes": "*.go eol=crlf\n"})
    assert hops(risk(shop)) == {}
    shop.git("config", "core.autocrlf", "true")
    shop.write({".git/info/attributes": ""})
    assert hops(risk(shop)) == {}


def test_a_merge_conflict_is_called_one_even_once_it_is_committed(shop):
    shop.git("switch", "main")
    shop.edit("compose.yaml", "redis:7", "redis:6")
    shop.commit()
    shop.git("switch", "change")
    shop.edit("compose.yaml", "redis:7", "redis:8")
    shop.commit()
    with pytest.raises(AssertionError):
        shop.git("merge", "main")
    command = ("risk", "--base", "main", "-g", shop.folder)
    assert "unresolved merge conflict in compose.yaml" in hopline(*command, status=2).stderr
    shop.commit()
    assert (
        "compose.yaml, line 14: This is an unresolved merge conflict." in hopline(*command, status=2).stderr
    )
