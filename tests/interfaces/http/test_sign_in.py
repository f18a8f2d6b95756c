"""Who a request is from, with a real issuer of signed tokens on loopback."""

import json
import time
from http.server import BaseHTTPRequestHandler

import httpx
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from mcp.client.auth.utils import extract_resource_metadata_from_www_auth
from mcp.shared.auth import ProtectedResourceMetadata

import hopline
from hopline.graph.internals import runtime_of
from hopline.interfaces.http.listener import who_may_call
from tests.support.graphs import edge, store
from tests.support.loopback import http_server
from tests.support.server_processes import free_port
from tests.support.serving import bearer, running, tokens

KEY = rsa.generate_private_key(65_537, 2_048)
ROLES = {
    "lead": {"nodes": [{}], "edges": [{}], "review": True, "tools": ["propose_assertion"]},
    "support": {"nodes": [{"where": {"customer": {"attribute": "customer"}}}]},
}


@pytest.fixture(scope="module")
def issuer():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            public = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
            documents = {
                "/.well-known/openid-configuration": {"issuer": url, "jwks_uri": f"{url}/keys"},
                "/keys": {"keys": [{**public, "kid": "one", "use": "sig"}]},
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(documents[self.path]).encode())

    with http_server(Handler) as server:
        url = server.url
        yield url


def settings(issuer, **more):
    rules = [
        {"claim": "realm_access.roles", "value": "sre", "role": "lead"},
        {"claim": "groups", "value": "support", "role": "support"},
    ]
    oidc = {"issuer": issuer, "audience": "hopline", "roles": rules, "attributes": {"customer": "org"}}
    return {"roles": ROLES, "oidc": oidc | more}


def signed(issuer, key=KEY, algorithm="RS256", **claims):
    usual = {"iss": issuer, "aud": "hopline", "sub": "u1", "exp": time.time() + 600, "org": "acme"}
    given = {name: value for name, value in (usual | {"groups": ["support"]} | claims).items() if value}
    return {"Authorization": f"Bearer {jwt.encode(given, key, algorithm, {'kid': 'one'})}"}


@pytest.fixture(scope="module")
def http(issuer):
    with (
        running(hopline.connect("demo:accounts", settings(issuer))) as url,
        httpx.Client(base_url=url) as client,
    ):
        yield client


def test_claims_give_a_role_and_its_attributes(http, issuer):
    def outcome(entity, **claims):
        reply = http.post("/v1/tools/describe", json={"entity": entity}, headers=signed(issuer, **claims))
        return reply.json()["outcome"]

    assert [outcome("acme"), outcome("globex")] == ["answered", "unknown_entity"]
    assert [outcome("acme", org="globex"), outcome("globex", org="globex")] == ["unknown_entity", "answered"]


@pytest.mark.parametrize(
    "fault",
    [
        {"aud": "another-service"},
        {"iss": "https://other.example"},
        {"exp": 1_000_000},
        {"exp": None},
        {"sub": None},
        {"key": rsa.generate_private_key(65_537, 2_048)},
        {"key": ec.generate_private_key(ec.SECP256R1()), "algorithm": "ES256"},
        {"key": "s" * 32, "algorithm": "HS256"},
        {"key": None, "algorithm": "none"},
    ],
    ids=[
        "audience",
        "issuer",
        "expired",
        "endless",
        "nobody",
        "forged",
        "other-kind",
        "symmetric",
        "unsigned",
    ],
)
def test_a_faulty_token_is_refused(http, issuer, fault):
    assert http.get("/v1/health", headers=signed(issuer, **fault)).status_code == 401


@pytest.mark.parametrize("claims", [{"groups": ["sales"]}, {"groups": "support-interns"}, {"org": None}])
def test_someone_with_no_role_or_without_its_attribute_is_refused(http, issuer, claims):
    assert http.get("/v1/health", headers=signed(issuer, **claims)).status_code == 403


def test_an_mcp_client_learns_where_to_sign_in(http, issuer):
    refusal = http.post("/mcp", json={})
    found = http.get(extract_resource_metadata_from_www_auth(refusal))
    metadata = ProtectedResourceMetadata.model_validate(found.json())
    assert (refusal.status_code, str(metadata.resource)) == (401, str(refusal.url))
    assert found.json()["authorization_servers"] == [issuer]


def test_an_issuer_that_is_down_stops_no_other_token():
    issuer = f"http://127.0.0.1:{free_port()}"
    config = settings(issuer) | {"tokens": tokens(root={"owner": True})}
    with running(hopline.connect("demo:accounts", config)) as url:
        replies = [httpx.get(f"{url}/v1/health", headers=each) for each in (signed(issuer), bearer("root"))]
    assert [reply.status_code for reply in replies] == [503, 200]


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        ({"issuer": "http://login.example"}, "https"),
        ({"roles": [{"role": "lead", "claim": "groups"}]}, "both"),
        ({"roles": [{"role": "lead", "claim": None, "value": None}]}, "both"),
        ({"roles": [{"role": "leed"}]}, "lead"),
    ],
)
def test_a_slip_in_the_settings_is_named(slip, cause):
    config = settings("https://login.example")
    with pytest.raises(hopline.HoplineError, match=cause):
        hopline.connect("demo:ops", config | {"oidc": config["oidc"] | slip})


def test_decisions_and_audit_lines_name_the_holder(issuer, tmp_path):
    config = settings(issuer) | {
        "principals": {"lead": {"role": "lead"}},
        "tokens": tokens(ana={"principal": "lead"}, bo={"principal": "lead"}),
    }
    kim = signed(issuer, email="kim@example.com", realm_access={"roles": ["sre"]})
    graph = store(tmp_path, edges=[edge("web", "cart"), edge("cart", "db")], config=config)
    with running(graph) as url, httpx.Client(base_url=f"{url}/v1") as http:
        decided = []
        for headers in (bearer("ana"), bearer("bo"), kim):
            asked = {
                "subject": "web",
                "relation": "DEPENDS_ON",
                "object": "db",
                "evidence": [str(headers)[-9:]],
            }
            proposal = http.post("/proposals", json=asked, headers=headers).json()["values"]["proposal"]
            http.post(f"/proposals/{proposal}/reject", headers=headers).raise_for_status()
            shown = http.get(f"/proposals/{proposal}", headers=headers).json()
            decided.append((shown["decided_by"], shown["holder"]))
        lines = [
            (each["principal"], each["holder"])
            for each in runtime_of(graph).trail.log.entries()
            if each["event"] == "review"
        ]
    assert decided == lines == [("lead", "ana"), ("lead", "bo"), ("oidc:u1", "kim@example.com")]


def test_the_last_token_does_not_become_the_owners_when_it_is_removed():
    graph = hopline.connect("demo:ops")
    assert "Anyone on this machine, as the owner" in who_may_call(graph)
    with running(graph) as url:
        assert httpx.get(f"{url}/v1/health", headers=bearer("revoked")).status_code == 401
        assert httpx.get(f"{url}/v1/health").status_code == 200
