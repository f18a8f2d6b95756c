"""One set of spans gives the same graph as OTLP, as Jaeger's JSON and as Zipkin's."""

import json
from itertools import permutations

import pytest

import hopline
from tests.support.reading import named, refusal, write

KINDS = {"server": 2, "client": 3, "producer": 4, "consumer": 5}


def span(service, id_, kind="server", parent="", link="", resource=None, **tags):
    namespace, _, name = service.rpartition("/")
    resource = resource or ({"service.namespace": namespace} if namespace else {})
    tags = {key.replace("_", "."): value for key, value in tags.items()}
    return {
        "name": name,
        "resource": resource,
        "id": id_,
        "kind": kind,
        "parent": parent,
        "link": link,
        "tags": tags,
    }


def otlp(*spans):
    def attributes(tags):
        return [
            {"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": value}}
            for key, value in tags.items()
        ]

    def group(one):
        links = [{"traceId": "a", "spanId": one["link"]}] if one["link"] else []
        item = {
            "traceId": "a",
            "spanId": one["id"],
            "parentSpanId": one["parent"],
            "kind": KINDS.get(one["kind"], 1),
        }
        item |= {"links": links, "attributes": attributes(one["tags"])}
        return {
            "resource": {"attributes": attributes({"service.name": one["name"], **one["resource"]})},
            "scopeSpans": [{"spans": [item]}],
        }

    return json.dumps({"resourceSpans": list(map(group, spans))}, indent=1)


def jaeger(*spans):
    def tags(given):
        return [{"key": key, "value": value} for key, value in given.items()]

    def item(one):
        causes = (("CHILD_OF", one["parent"]), ("FOLLOWS_FROM", one["link"]))
        return {
            "spanID": one["id"],
            "references": [{"refType": how, "spanID": id_} for how, id_ in causes if id_],
            "process": {"serviceName": one["name"], "tags": tags(one["resource"])},
            "tags": tags({"span.kind": one["kind"], **one["tags"]}),
        }

    return json.dumps({"data": [{"traceID": "a", "spans": list(map(item, spans))}]}, indent=1)


def zipkin(*spans):
    def item(one):
        own = {
            "traceId": "a",
            "id": one["id"],
            "parentId": one["parent"] or one["link"],
            "kind": one["kind"].upper(),
        }
        return own | {"localEndpoint": {"serviceName": one["name"]}, "tags": one["resource"] | one["tags"]}

    return json.dumps([list(map(item, spans))], indent=1)


each_format = pytest.mark.parametrize("saved", [otlp, jaeger, zipkin])


@each_format
def test_a_call_cites_the_span_that_answered_it(tmp_path, saved):
    text = saved(span("web", "1", "client"), span("cart", "beef", parent="1"))
    found = named(tmp_path, {"t": text})
    assert found.pairs() == ["web>cart"]
    line = found.origins[0][1]
    assert '"beef"' in "".join(text.splitlines()[line : line + 2])


@each_format
@pytest.mark.parametrize(
    "mailer",
    [
        span("mailer", "2", "consumer", parent="1"),
        span("mailer", "2", "consumer", link="1"),
        span("mailer", "2", "client", link="1", messaging_operation_type="receive"),
        span("mailer", "2", "internal", parent="1"),
    ],
)
def test_a_consumer_depends_on_its_producer(tmp_path, saved, mailer):
    [(source, _, target, properties)] = named(
        tmp_path, {"t.json": saved(span("orders", "1", "producer"), mailer)}
    ).edges
    assert (source, target, properties["asynchronous"]) == ("Service:mailer", "Service:orders", True)


@each_format
def test_both_ends_of_a_queue_depend_on_the_broker(tmp_path, saved):
    kafka = {"messaging_system": "kafka"}
    text = saved(
        span("orders", "1", "client", messaging_operation_type="send", **kafka),
        span("mailer", "2", "consumer", link="1", **kafka),
    )
    assert named(tmp_path, {"t.json": text}, infer=True).pairs() == [
        "mailer>kafka",
        "mailer>orders",
        "orders>kafka",
    ]
    assert "calls to kafka" in named(tmp_path, {"t.json": text}, infer=False).skipped


@each_format
def test_a_named_peer_is_a_dependency_and_an_address_is_reported(tmp_path, saved):
    text = saved(
        span("checkout", "1", "client", service_peer_name="tax-api"),
        span("checkout", "2", "client", peer_service="old-api"),
        span("checkout", "3", "client", url_full="https://me:secret@pay.example/charge"),
    )
    found = named(tmp_path, {"t.json": text})
    assert found.pairs() == ["checkout>old-api", "checkout>tax-api"]
    assert "calls to pay.example, known only by address" in found.skipped


@each_format
def test_databases_are_told_apart_by_address(tmp_path, saved):
    addresses = {
        "a": {"server_address": "10.0.0.5", "server_port": 5432},
        "b": {"network_peer_address": "10.0.0.5"},
        "c": {"server_address": "10.0.0.5", "server_port": 5433},
        "d": {"net_peer_name": "DB.shop.svc.cluster.local."},
        "e": {"url_full": "postgresql://me:secret@db:5432/x"},
        "f": {"server_address": "localhost"},
        "g": {"db_namespace": "orders"},
        "h": {"server_address": "/var/run/postgresql.sock"},
    }
    spans = [
        span(name, name, "client", db_system_name="postgresql", **tags) for name, tags in addresses.items()
    ]
    assert named(tmp_path, {"t.json": saved(*spans)}, infer=True).pairs() == [
        *(
            "a>10.0.0.5",
            "b>10.0.0.5",
            "c>10.0.0.5:5433",
            "d>shop/db",
            "e>db",
            "f>postgresql on f",
            "g>postgresql orders",
            "h>postgresql on h",
        )
    ]


def test_an_embedded_database_is_its_callers_own_and_a_default_name_is_reported(tmp_path):
    names = ("a", "unknown_service:java")
    spans = [
        span(name, str(at), "client", db_system_name="sqlite", db_namespace="main")
        for at, name in enumerate(names)
    ]
    found = named(tmp_path, {"t.json": otlp(*spans)}, infer=True)
    assert found.pairs() == [f"{name}>sqlite on {name}" for name in names]
    assert "set no service.name" in found.warnings


def test_a_plain_link_is_reported_and_a_linked_request_is_a_call(tmp_path):
    text = otlp(
        span("web", "1", "client"), span("api", "2", link="1"), span("audit", "3", "internal", link="2")
    )
    found = named(tmp_path, {"t.json": text})
    assert (found.pairs(), "1 link between services" in found.skipped) == (["web>api"], True)


def test_namespaces_keep_services_apart_in_any_order_of_loading(tmp_path):
    in_cluster = {"k8s.namespace.name": "hr"}
    files = {
        "shop.json": jaeger(span("shop/api", "1", "client"), span("shop/stock", "2", parent="1")),
        "hr.json": otlp(
            span("portal", "3", "client", resource=in_cluster),
            span("api", "4", parent="3", resource=in_cluster),
            span("payroll", "5", parent="4", resource=in_cluster),
        ),
    }
    paths = write(tmp_path, files)
    for number, loads in enumerate([[paths], *([[path] for path in order] for order in permutations(paths))]):
        with hopline.connect(tmp_path / f"store{number}") as graph:
            assert [graph.load(*together) for together in loads][-1].nodes == 5
            assert graph.call("describe", entity="api").outcome == "ambiguous"
            assert [row["id"] for row in graph.call("impact", entity="payroll").rows] == [
                "Service:hr/api",
                "Service:portal",
            ]


def test_notes_and_decisions_follow_a_service_that_gains_a_namespace(tmp_path):
    files = {
        "shop.json": jaeger(span("shop/api", "1", "client"), span("shop/stock", "2", parent="1")),
        "hr.json": jaeger(span("hr/portal", "3", "client"), span("hr/api", "4", parent="3")),
    }
    shop, hr = write(tmp_path, files)
    with hopline.connect(tmp_path / "store") as graph:
        graph.load(shop)
        graph.call("remember", entity="api", text="It restarts slowly.")
        for subject, needed, change in (("stock", "api", "add"), ("api", "stock", "retract")):
            edge = {"subject": subject, "relation": "DEPENDS_ON", "object": needed, "change": change}
            graph.review().accept(
                graph.call("propose_assertion", evidence="Seen.", **edge).values["proposal"]
            )
        assert graph.load(hr).nodes == 4
        assert [row["text"] for row in graph.call("recall", entity="shop/api").rows] == [
            "It restarts slowly."
        ]
        assert [row["name"] for row in graph.call("impact", entity="shop/api").rows] == ["stock"]
        assert graph.call("impact", entity="stock").rows == []


@pytest.mark.parametrize(("namespace", "key"), [("default", "api"), ("shop", "shop/api")])
def test_a_traced_service_joins_the_one_that_is_declared(tmp_path, namespace, key):
    entity = (
        f"apiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {{name: api, namespace: {namespace}}}"
    )
    text = zipkin(span("shop/web", "1", "client"), span("shop/api", "2", parent="1"))
    assert named(tmp_path, {"t.json": text, "c.yaml": entity}).pairs() == [f"web>{key}"]


def test_zipkins_shared_and_partial_spans(tmp_path):
    def one(id_, service, **fields):
        return {"traceId": "a", "id": id_, "localEndpoint": service and {"serviceName": service}, **fields}

    spans = [
        one("1", "web", kind="SERVER", remoteEndpoint={"serviceName": "phone"}),
        one("2", "web", kind="CLIENT", parentId="1"),
        one("2", "cart", kind="SERVER", parentId="1", shared=True),
        one("2", None, parentId="1"),
        one("3", "web", parentId="2"),
        one("4", "cart", kind="CLIENT", parentId="2"),
        one("4", "cart", remoteEndpoint={"serviceName": "mysql"}),
    ]
    assert named(tmp_path, {"t.json": json.dumps(spans)}).pairs() == ["cart>mysql", "phone>web", "web>cart"]
    assert "line 2: id is missing" in refusal(
        tmp_path, {"t.json": f'[{json.dumps(spans[0])},\n{{"traceId": "a"}}]'}
    )
    assert "version 1" in refusal(
        tmp_path, {"t.json": '[{"traceId": "a", "id": "1", "binaryAnnotations": []}]'}
    )


def test_a_traced_service_joins_its_workload_by_its_kubernetes_namespace(tmp_path):
    workload = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: api, namespace: {}}}\n---\n"
    resource = {"service.namespace": "retail", "k8s.namespace.name": "prod"}
    files = {
        "k.yaml": workload.format("prod") + workload.format("staging"),
        "t.json": otlp(span("web", "1", "client"), span("api", "2", parent="1", resource=resource)),
    }
    assert named(tmp_path, files).pairs() == ["web>prod/api"]
