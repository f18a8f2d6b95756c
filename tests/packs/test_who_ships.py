"""From a package or an advisory to the services that contain it."""

import json
import random
from itertools import permutations

import networkx as nx
import pytest

import hopline
from hopline.graph.internals import runtime_of
from tests.support import command
from tests.support.bills import chain, component, cyclonedx, shippers, spdx
from tests.support.graphs import names
from tests.support.reading import named, write

COMPOSE = """
    services:
      portal: {depends_on: [billing]}
      billing: {image: "registry.example/money/billing-api:1"}
"""
OWNERS = "source,target,type,source_label,target_label\nmoney-team,billing,OWNS,Team,Service\n"
SERIAL = "3e671687-395b-41f5-a30f-a58921a69b79"


@pytest.fixture
def graph_of(tmp_path):
    def connect(files, **options):
        write(tmp_path, files)
        return hopline.connect(tmp_path, **options)

    return connect


@pytest.fixture
def in_each_order(tmp_path):
    """Gives a store for each order of loading the files one by one."""

    def graphs(files):
        for number, paths in enumerate(permutations(write(tmp_path / "in", files))):
            with hopline.connect(tmp_path / f"store{number}") as graph:
                for path in paths:
                    graph.load(path)
                yield graph

    return graphs


def said(graph, **arguments):
    return runtime_of(graph).toolbox().sentence(graph.call("who_ships", **arguments))


def test_a_service_ships_its_packages_and_its_caller_does_not(graph_of):
    bill = cyclonedx("billing", "root>fetcher@1.0.0 fetcher@1.0.0>lodash@4.17.20")
    graph = graph_of({"compose.yaml": COMPOSE, "owners.csv": OWNERS, "a.cdx.json": bill})
    answer = graph.ask("Which services ship lodash 4.17.20?")
    [row] = (result := answer.steps[-1].result).rows
    assert (row["id"], row["owners"], row["versions"]) == ("Service:billing", ["money-team"], ["4.17.20"])
    assert (chain(row), row["through"]) == (["billing", "fetcher", "lodash"], "fetcher")
    assert result.values["callers"] == ["portal"]
    assert "The packages of 1 of 2 services are unknown (portal)" in answer.text
    last = result.citations[-1]
    assert (last.file, bill.split("\n")[last.line - 1].strip()) == ("a.cdx.json", '"lodash@4.17.20"')


def test_each_of_its_examples_leads_to_it(graph_of):
    bill = cyclonedx("billing", "root>lodash@4.17.20", vulnerabilities=finding("lodash@4.17.20"))
    graph = graph_of({"compose.yaml": COMPOSE, "a.json": bill})
    for example in runtime_of(graph).toolbox().catalogue["who_ships"].examples:
        package = "CVE-2099-0001" if " to {package}" in example.question else "lodash"
        answer = graph.ask(example.question.format(package=package, versions="<4.17.21"))
        assert [(step.tool, names(step.result)) for step in answer.steps] == [("who_ships", ["billing"])], (
            example
        )


def test_every_engine_gives_the_same(engine_url, tmp_path):
    files = {
        "billing.json": cyclonedx("billing", "root>a@1 a@1>b@1", vulnerabilities=finding("b@1")),
        "portal.json": cyclonedx("portal", "root>a@1 a@1>b@2", [component("a@1", scope="excluded")]),
        "compose.yaml": COMPOSE,
    }
    paths = write(tmp_path / "in", files)
    with hopline.connect(engine_url) as graph, hopline.connect(paths) as expected:
        for path in paths:
            graph.load(path)
        assert shippers(graph, "b") == {"billing": ["1"], "portal*": ["2"]}
        calls = [("who_ships", {"package": text}) for text in ("a", "pkg:npm/b@2", "CVE-2099-0001")]
        for tool, arguments in [*calls, ("load_bearing", {}), ("impact", {"entity": "b@1"})]:
            one, other = graph.call(tool, **arguments), expected.call(tool, **arguments)
            assert (one.rows, one.citations) == (other.rows, other.citations)


def test_it_is_offered_only_where_there_are_packages(graph_of):
    def is_offered(files):
        return "who_ships" in [tool.name for tool in runtime_of(graph_of(files)).toolbox().offered()]

    assert not is_offered({"compose.yaml": COMPOSE})
    assert is_offered({"a.json": cyclonedx("billing", "root>a@1")})


@pytest.mark.parametrize(
    ("file", "subject", "via"),
    [
        ("a.json", "money/billing-api", "image"),
        ("a.json", "registry.example/money/billing-api:2", "image, with another tag"),
        ("a.json", "@shop/Billing", "name"),
        ("billing.cdx.json", ".", "name"),
        ("sbom-billing.json", None, "name"),
    ],
)
def test_a_bill_joins_its_service_in_any_order(in_each_order, file, subject, via):
    for graph in in_each_order(
        {"compose.yaml": COMPOSE, file: cyclonedx(subject, components=[component("a@1")])}
    ):
        result = graph.call("who_ships", package="a")
        assert [row["id"] for row in result.rows] == ["Service:billing"]
        assert result.citations[0].via == via


def test_of_two_tags_a_service_ships_its_own(graph_of):
    bills = {f"{tag}.json": cyclonedx(f"money/billing-api:{tag}", f"root>a@{tag}") for tag in "12"}
    graph = graph_of({"compose.yaml": COMPOSE, **bills})
    assert shippers(graph, "a") == {"billing": ["1"]}
    assert "money/billing-api:2, which no service is known to ship" in said(graph, package="a@2")


def test_a_service_that_goes_takes_its_join_with_it(tmp_path):
    paths = write(tmp_path, {"compose.yaml": COMPOSE, "a.json": cyclonedx("billing", "root>a@1")})
    with hopline.connect(tmp_path / "store") as graph:
        graph.load(*paths)
        graph.load(*write(tmp_path, {"compose.yaml": "services: {portal: {image: portal}}"}))
        assert graph.call("describe", entity="Service:billing").outcome == "unknown_entity"


def test_a_service_that_is_taken_out_takes_its_join_with_it(engine_url, tmp_path):
    files = {
        f"{name}/compose.yaml": f"services: {{{name}: {{image: shop}}}}" for name in ("billing", "portal")
    }
    billing, *others = write(tmp_path, files | {"a.json": cyclonedx("shop", "root>a@1")})
    with hopline.connect(engine_url) as graph:
        for path in (billing, *others):
            graph.load(path)
        assert list(shippers(graph, "a")) == ["billing", "portal"]
        graph.unload(billing)
        assert list(shippers(graph, "a")) == ["portal"]
        graph.load(billing)
        assert list(shippers(graph, "a")) == ["billing", "portal"]


def test_each_service_has_the_versions_that_its_own_file_resolved(graph_of):
    generator, files, truth = random.Random(7), {}, {}
    for service in (f"s{number}" for number in range(6)):
        version = {name: generator.choice("12") for name in "abcdefgh"}
        tree = nx.DiGraph([("root", f"a@{version['a']}"), ("root", f"b@{version['b']}")])
        for one, other in (generator.sample("abcdefgh", 2) for _ in range(12)):
            tree.add_edge(f"{one}@{version[one]}", f"{other}@{version[other]}")
        truth[service] = tree = tree.subgraph({"root", *nx.descendants(tree, "root")})
        files[f"{service}.json"] = cyclonedx(service, " ".join(f"{one}>{other}" for one, other in tree.edges))
    graph = graph_of(
        files | {"compose.yaml": json.dumps({"services": {name: {"image": name} for name in truth}})}
    )
    for package in {node for tree in truth.values() for node in tree} - {"root"}:
        result = graph.call("who_ships", package=package)
        assert {row["name"]: row["hops"] - 1 for row in result.rows} == {
            service: nx.shortest_path_length(tree, "root", package)
            for service, tree in truth.items()
            if package in tree
        }
        assert {each.file for each in result.citations} == {f"{name}.json" for name in names(result)}


def test_what_ships_comes_before_what_is_only_for_development(graph_of):
    tool = [component("tester@1", scope="excluded")]
    files = {
        "a.json": cyclonedx("alpha", "root>tester@1 tester@1>pad@1", tool),
        "b.json": cyclonedx("beta", "root>tester@1 tester@1>pad@1 root>x@1 x@1>y@1 y@1>pad@1", tool),
        "c.json": spdx("gamma", {"pad": "pkg:npm/pad@1"}, ["pad TEST_DEPENDENCY_OF root"]),
    }
    graph = graph_of(files)
    assert list(shippers(graph, "pad")) == ["beta", "alpha*", "gamma*"]
    assert chain(graph.call("who_ships", package="pad").rows[0]) == ["x", "y", "pad"]
    assert "2 projects have it only for development" in said(graph, package="pad")


URLS = [
    "pkg:composer/symfony/polyfill-php80@v1.23.1",
    "pkg:maven/org.apache.logging.log4j/log4j-core@2.14.1?type=jar",
    "pkg:npm/lodash@4.17.20",
    "pkg:npm/lodash@4.17.21",
    "pkg:npm/%40types/lodash@4.14.0",
    "pkg:npm/%40babel/core@7.0.0",
    "pkg:npm/%40angular/core@17.0.0",
    "pkg:pypi/Zope.Interface@5.0",
    "pkg:golang/golang.org/x/net@v0.17.0",
    "pkg:deb/debian/libssl3@3.0.11-1?arch=amd64&epoch=1",
]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    parts = [{"bom-ref": url, "purl": url, "name": url.partition("@")[0].rpartition("/")[2]} for url in URLS]
    with hopline.connect(
        write(tmp_path_factory.mktemp("mixed"), {"a.json": cyclonedx("shop", "", parts)})
    ) as graph:
        yield graph


@pytest.mark.parametrize(
    ("package", "versions"),
    [
        ("symfony/polyfill-php80", ["v1.23.1"]),
        ("polyfill-php80@1.23.1", ["v1.23.1"]),
        ("org.apache.logging.log4j:log4j-core", ["2.14.1"]),
        ("org.apache.logging.log4j:log4j-core:2.14.1", ["2.14.1"]),
        ("Log4j-Core >=2.0-beta9 <2.15", ["2.14.1"]),
        ("lodash", ["4.17.20", "4.17.21"]),
        ("lodash@4.17.20", ["4.17.20"]),
        ("lodash@4.17.2", None),
        ("lodash<4.17.21", ["4.17.20"]),
        ("pkg:npm/lodash", ["4.17.20", "4.17.21"]),
        ("@types/lodash", ["4.14.0"]),
        ("pkg:npm/@babel/core@7.0.0", ["7.0.0"]),
        ("zope_interface==5.0.0", ["5.0"]),
        ("x/net", ["v0.17.0"]),
        ("libssl3 3.0.11", ["1:3.0.11-1"]),
    ],
)
def test_a_package_goes_by_the_names_that_people_give_it(mixed, package, versions):
    assert shippers(mixed, package).get("shop") == versions


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (f"Package:{URLS[1]}", URLS[1].partition("?")[0]),
        ("org.apache.logging.log4j:log4j-core", URLS[1].partition("?")[0]),
        ("symfony/polyfill-php80", URLS[0]),
        ("lodash@4.17.20", URLS[2]),
    ],
)
def test_every_tool_takes_those_names_and_ids_as_they_were_stored(mixed, text, key):
    assert mixed.call("impact", entity=text).values["entity"]["id"] == f"Package:{key}"


def test_what_is_not_found_says_why(mixed):
    assert "It has only 4.17.20 and 4.17.21" in said(mixed, package="lodash", versions="<4")
    assert "Did you mean lodash" in said(mixed, package="lodsh")
    assert "looks nothing up" in said(mixed, package="CVE-2099-9999")
    assert "is not a range of versions" in said(mixed, package="lodash", versions="old")
    assert mixed.call("who_ships", package="core").outcome == "ambiguous"


def test_two_versions_are_told_apart_in_any_answer(graph_of):
    graph = graph_of({"a.json": cyclonedx("shop", "root>a@1 root>b@1 b@1>a@2")})
    assert names(graph.call("impact", entity="shop", direction="dependencies")) == ["a@1", "b", "a@2"]


def test_a_version_that_cannot_be_compared_is_listed_and_marked(graph_of):
    graph = graph_of({"a.json": cyclonedx("shop", "root>a@main")})
    assert graph.call("who_ships", package="a", versions="<2").rows[0]["version_unknown"]


def test_packages_stay_out_of_answers_about_services(graph_of):
    whole_graph = ("load_bearing", "single_points_of_failure", "rank", "backbone")
    compose = "services: {portal: {depends_on: [billing]}, billing: {depends_on: [db]}, db: {hostname: pg}}"
    graph = graph_of({"compose.yaml": compose, "a.json": cyclonedx("billing", "root>a@1 a@1>db@1 db@1>pg@1")})
    results = [graph.call(tool) for tool in whole_graph]
    results += [graph.call("blast_radius", entity=name) for name in ("db", "pg")]
    results.append(graph.call("impact", entity="portal", direction="dependencies"))
    assert [{row["label"] for row in result.rows} for result in results] == [{"Service"}] * len(results)
    assert graph.call("clusters", method="weak").rows[0]["size"] == 3
    assert names(graph.call("load_bearing", label="Package"))[0] == "pg"


def test_an_everyday_word_is_not_taken_for_a_package(graph_of):
    bills = {f"{name}.json": cyclonedx(name, "root>once@1 root>billings@1") for name in ("portal", "mail")}
    graph = graph_of({"compose.yaml": COMPOSE + "      mail: {image: mail}", **bills})
    assert names(graph.ask("What breaks once billing is down?").steps[-1].result) == ["portal"]
    assert [each.name for each in graph.call("impact", entity="billin").candidates] == ["billing"]
    assert graph.call("path", source="mail", target="portal", direction="both").outcome == "not_in_graph"


def test_a_principal_gets_no_service_that_is_hidden(graph_of):
    files = {f"{name}.json": cyclonedx(name, "root>a@1") for name in ("billing", "portal")}
    graph = graph_of({"compose.yaml": COMPOSE, **files})
    rules = [{"label": "Package"}, {"label": "Service", "where": {"name": "portal"}}]
    guest = hopline.Principal(name="guest", nodes=rules, edges=[{}])
    assert names(graph.call("who_ships", package="a", principal=guest)) == ["portal"]


def test_a_link_to_another_bill_is_followed_in_any_order(in_each_order):
    files = {
        "a.json": cyclonedx("shop", f"root>urn:cdx:{SERIAL}/1#root"),
        "b.json": cyclonedx("billing", "root>log@1", serialNumber=f"urn:uuid:{SERIAL}"),
    }
    for graph in in_each_order(files):
        assert chain(graph.call("who_ships", package="log").rows[-1]) == ["billing", "log"]
        assert names(graph.call("impact", entity="log")) == ["billing", "shop"]
        assert not graph.call("find", text="urn:cdx").rows


def test_a_component_may_name_its_own_bill(graph_of):
    inner = {"bom-ref": "i", "name": "billing", "version": "1"}
    inner["externalReferences"] = [{"type": "bom", "url": f"urn:cdx:{SERIAL}/1"}]
    files = {
        "a.json": cyclonedx("shop", "root>i", [inner]),
        "b.json": cyclonedx("billing", "root>log@1", serialNumber=f"urn:uuid:{SERIAL}"),
    }
    assert "shop" in shippers(graph_of(files), "log")


def test_an_spdx_document_may_refer_to_another_in_any_order(in_each_order):
    other = [{"externalDocumentId": "DocumentRef-b", "spdxDocument": "https://example.com/b"}]
    files = {
        "a.json": spdx("shop", {}, ["root DEPENDS_ON DocumentRef-b:p"], externalDocumentRefs=other),
        "b.json": spdx(
            "lib",
            {"p": "pkg:npm/p@1", "q": "pkg:npm/q@1"},
            ["root CONTAINS p", "p DEPENDS_ON q"],
            documentNamespace="https://example.com/b",
        ),
    }
    for graph in in_each_order(files):
        assert list(shippers(graph, "q")) == ["lib", "shop"]


def finding(ref, **analysis):
    return [{"id": "CVE-2099-0001", "affects": [{"ref": ref}], "analysis": analysis}]


NEEDS = "root>fetcher@1 fetcher@1>squeeze@1"


def test_an_advisory_reaches_what_contains_its_package(graph_of):
    graph = graph_of({"a.json": cyclonedx("shop", NEEDS, vulnerabilities=finding("squeeze@1"))})
    assert chain(graph.call("who_ships", package="cve-2099-0001").rows[0]) == ["fetcher", "squeeze"]
    assert names(graph.call("blast_radius", entity="CVE-2099-0001")) == ["squeeze", "fetcher", "shop"]


@pytest.mark.parametrize("ref", ["squeeze@1", "root"])
def test_not_affected_holds_for_one_product_and_is_shown(graph_of, ref):
    cleared = finding(ref, state="not_affected", justification="code_not_reachable")
    files = {
        "a.json": cyclonedx("alpha", NEEDS, vulnerabilities=cleared),
        "b.json": cyclonedx("beta", NEEDS, vulnerabilities=finding("squeeze@1")),
    }
    graph = graph_of(files)
    rows = graph.call("who_ships", package="CVE-2099-0001").rows
    assert [(row["name"], row.get("not_affected")) for row in rows] == [
        ("beta", None),
        ("alpha", "code not reachable"),
    ]
    assert "1 project is stated to be not affected: alpha" in said(graph, package="CVE-2099-0001")


def test_the_formats_own_words_may_be_in_capitals(graph_of):
    cleared = finding("a@1", state="NOT_AFFECTED")
    bill = cyclonedx("shop", "root>a@1", [component("a@1", scope="Excluded ")], vulnerabilities=cleared)
    [row] = graph_of({"a.json": bill}).call("who_ships", package="CVE-2099-0001").rows
    assert (row["development"], row["not_affected"]) == (True, "not affected")


def test_a_statement_in_a_file_of_its_own_holds_for_the_bill_that_it_links_to(in_each_order):
    files = {
        "a.json": cyclonedx("alpha", NEEDS, serialNumber=f"urn:uuid:{SERIAL}"),
        "b.json": cyclonedx("beta", NEEDS),
        "vex.json": cyclonedx(
            None, vulnerabilities=finding(f"urn:cdx:{SERIAL}/1#squeeze%401", state="not_affected")
        ),
    }
    for graph in in_each_order(files):
        rows = graph.call("who_ships", package="CVE-2099-0001").rows
        assert [(row["name"], "not_affected" in row) for row in rows] == [("beta", False), ("alpha", True)]


@pytest.mark.parametrize(
    ("listed", "is_cleared"), [("vers:generic/>=0.9|<=1.10", True), ("vers:semver/>=2.0.0", False)]
)
def test_a_statement_holds_only_for_the_versions_that_it_lists(graph_of, listed, is_cleared):
    [cleared] = finding("squeeze@1.2.0", state="not_affected")
    cleared["affects"][0]["versions"] = [{"range": listed, "status": "unaffected"}]
    bill = cyclonedx("shop", "root>squeeze@1.2.0", vulnerabilities=[*finding("squeeze@1.2.0"), cleared])
    [row] = graph_of({"a.json": bill}).call("who_ships", package="CVE-2099-0001").rows
    assert ("not_affected" in row) == is_cleared


def osv(**more):
    events = [{"introduced": "2.0.0"}, {"last_affected": "2.3.0"}, {"introduced": "0"}, {"fixed": "1.10.0"}]
    affected = {
        "package": {"ecosystem": "npm", "name": "pad"},
        "ranges": [{"type": "SEMVER", "events": events}],
        "versions": ["3.0.0"],
    }
    record = {"id": "GHSA-aaaa-bbbb-cccc", "modified": "2099-01-01T00:00:00Z", "aliases": ["CVE-2099-0002"]}
    return record | {"affected": [affected]} | more


@pytest.mark.parametrize(
    "layout",
    [
        osv(),
        [osv()],
        {"vulns": [osv()]},
        {"results": [{"packages": [{"package": {}, "vulnerabilities": [osv()]}]}]},
    ],
)
def test_an_osv_record_is_matched_by_its_ranges(graph_of, layout):
    locked = ("1.9.0", "1.10.0", "2.0.0-rc.1", "2.3.0", "2.3.1", "3.0.0")
    bill = cyclonedx("shop", " ".join(f"root>pad@{version}" for version in locked))
    graph = graph_of({"a.json": bill, "osv.json": json.dumps(layout)})
    for id_ in ("GHSA-aaaa-bbbb-cccc", "CVE-2099-0002"):
        assert shippers(graph, id_) == {"shop": ["1.9.0", "2.3.0", "3.0.0"]}


def record_for(name, **fixed):
    """`fixed` gives the first mended version in each ecosystem."""
    affected = [
        {
            "package": {"ecosystem": ecosystem, "name": name},
            "ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": version}]}],
        }
        for ecosystem, version in fixed.items()
    ]
    return json.dumps(osv(affected=affected))


def image(name, url, **more):
    return cyclonedx(name, "root>p", [{"bom-ref": "p", "name": "p", "purl": url, **more}])


def test_a_distributions_record_finds_the_binaries_of_its_source_package_in_its_release(graph_of):
    trivy = {"Name": "zip", "Version": "1.2", "Release": "1", "Epoch": "1"}
    properties = [{"name": f"aquasecurity:trivy:Src{key}", "value": value} for key, value in trivy.items()]
    in_spdx = json.loads(spdx("spdx", {"p": "pkg:deb/debian/libzip4@9?distro=debian-12.4"}, []))
    in_spdx["packages"][1]["sourceInfo"] = "built package from: zip 1:1.2-1"
    urls = {
        "syft": "deb/debian/libzip1@1:1.2-1?upstream=zip&distro=debian-12",
        "older": "deb/debian/libzip1@1:1.2-1?upstream=zip&distro=debian-11",
        "renumbered": "deb/debian/libzip2@2:9-1?upstream=zip%401:1.2-1&distro=debian-12",
        "mended": "deb/debian/libzip2@0.1-1?upstream=zip%401:1.2-2&distro=debian-12",
        "unsaid": "deb/debian/zip@1:1.1-1",
        "ubuntu": "deb/ubuntu/libzip1@1:1.2-1?upstream=zip&distro=ubuntu-12.04",
        "alpine": "apk/alpine/libzip@1.2-r9?upstream=zip&distro=alpine-3.18.4",
        "newer": "apk/alpine/libzip@1.2-r9?upstream=zip&distro=3.19.1",
    }
    files = {f"{name}.json": image(name, f"pkg:{url}") for name, url in urls.items()} | {
        "trivy.json": image("trivy", "pkg:deb/debian/libzip3@9?distro=debian-12.4", properties=properties),
        "spdx.json": json.dumps(in_spdx),
        "osv.json": record_for("zip", **{"Debian:12": "1:1.2-2", "Alpine:v3.18": "1.2-r10"}),
    }
    rows = graph_of(files).call("who_ships", package="CVE-2099-0002").rows
    certain = dict.fromkeys(["alpine", "renumbered", "spdx", "syft", "trivy"], False)
    assert {row["name"]: "version_unknown" in row for row in rows} == certain | {"unsaid": True}


def test_a_record_for_gos_standard_library_goes_by_the_go_that_a_module_asks_for(graph_of):
    asked = {"old": "go 1.21", "candidate": "go 1.21rc2", "new": "go 1.21\ntoolchain go1.21.5"}
    files = {f"{name}/go.mod": f"module {name}\n{lines}\n" for name, lines in asked.items()}
    files |= {"a.json": image("built", "pkg:golang/stdlib@go1.20.3")}
    files |= {"compose.yaml": json.dumps({"services": {name: {"image": name} for name in (*asked, "built")}})}
    graph = graph_of(files | {"osv.json": record_for("stdlib", Go="1.21.5")})
    expected = {"built": ["v1.20.3"], "candidate": ["v1.21.0-rc.2"], "old": ["v1.21.0"]}
    assert shippers(graph, "CVE-2099-0002") == expected
    assert "old (stdlib@v1.21.0 or later" in said(graph, package="CVE-2099-0002")


@pytest.mark.parametrize(
    ("versions", "found"),
    [
        ([{"range": "vers:npm/<1.10.0"}], ["1.9.0"]),
        ([{"version": "1.10.0"}, {"range": "vers:npm/>=2.0.0"}], ["1.10.0"]),
        ([{"range": "vers:npm/>=2.0.0"}], None),
        ([{"range": "vers:nonsense"}], ["1.10.0", "1.9.0"]),
        ([], ["1.10.0", "1.9.0"]),
    ],
)
def test_a_vulnerability_of_a_package_with_no_version_is_matched_by_its_ranges(graph_of, versions, found):
    [stated] = finding("pkg:npm/pad")
    stated["affects"][0]["versions"] = versions
    bill = cyclonedx("shop", "root>pad@1.9.0 root>pad@1.10.0")
    graph = graph_of({"a.json": bill, "vex.json": cyclonedx(None, vulnerabilities=[stated])})
    assert shippers(graph, "CVE-2099-0001") == ({"shop": found} if found else {})
    assert list(shippers(graph, "pad")) == ["shop"]


def test_the_command_shows_a_path_for_each_of_a_services_versions(tmp_path):
    write(tmp_path, {"compose.yaml": COMPOSE, "a.json": cyclonedx("billing", "root>a@1 root>b@1 b@1>a@2")})
    shown = command.hopline("call", "who_ships", "package=a", "-g", tmp_path).stdout
    paths = [line.partition("~SHIPS~> billing")[2] for line in shown.splitlines() if "→ a@" in line]
    assert paths[:2] == [" ─DEPENDS_ON─→ a@1", " ─DEPENDS_ON─→ b ─DEPENDS_ON─→ a@2"]


def test_a_record_that_can_match_nothing_is_reported(tmp_path):
    by_commit = {"ranges": [{"type": "GIT", "events": [{"introduced": "0"}]}]}
    warnings = named(tmp_path, {"osv.json": json.dumps(osv(affected=[by_commit]))}).warnings
    assert warnings.endswith("can't be matched to a package: it gives no ecosystem that is known.")


def test_a_withdrawn_advisory_matches_nothing(graph_of):
    record = json.dumps(osv(withdrawn="2099-02-01T00:00:00Z"))
    graph = graph_of({"a.json": cyclonedx("shop", "root>pad@1.0.0"), "osv.json": record})
    assert said(graph, package="GHSA-aaaa-bbbb-cccc") == "GHSA-aaaa-bbbb-cccc was withdrawn on 2099-02-01."


@pytest.mark.parametrize(
    ("case", "package", "chains"),
    [
        ("sbom-and-service", "lodash@4.17.20", {"billing": ["billing", "lodash"]}),
        ("purl-spellings", "logkit", {"billing": ["logkit"], "shop": ["logkit"]}),
        ("sbom-root", "squeeze", {"shop-image": ["fetcher", "squeeze"]}),
        ("sbom-vulnerability", "CVE-2099-0001", {"shop": ["fetcher", "squeeze"]}),
        ("sbom-link", "log4j-core", {"billing": ["log4j-core"], "shop": ["billing", "log4j-core"]}),
        ("sbom-provides", "openssl", {"shop": ["AES-128-GCM", "openssl"]}),
    ],
)
def test_cases_from_public_bug_reports(corpus, case, package, chains):
    with hopline.connect(corpus / "cases/inputs" / case) as graph:
        assert {row["name"]: chain(row) for row in graph.call("who_ships", package=package).rows} == chains
        assert set(chains) <= set(names(graph.call("impact", entity=package)))


def test_packages_with_longer_names_are_pointed_out(graph_of):
    bill = cyclonedx("billing", "root>logkit@1.2.0 root>logkit-core@2.1.0 root>logkitten@1.0.0")
    with graph_of({"compose.yaml": COMPOSE, "billing.cdx.json": bill}) as graph:
        result = graph.call("who_ships", package="logkit", versions="2.1.0")
        assert result.rows == []
        assert "Packages with longer names aren't counted: logkit-core." in result.message
        assert "longer names" not in graph.call("who_ships", package="logkit-core").message
