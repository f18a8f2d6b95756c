"""TLS to both kinds of server. Neither test server is built with it, so a proxy on loopback adds it."""

import select
import shutil
import socket
import socketserver
import ssl
import subprocess
from contextlib import suppress
from threading import Thread
from urllib.parse import urlsplit

import pytest

import hopline
from hopline.core.errors import EngineError
from tests.support.graphs import store
from tests.support.server_processes import HOST
from tests.support.servers import CHAIN

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")


@pytest.fixture
def certificate(tmp_path):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    made = f"-addext subjectAltName=IP:{HOST} -keyout key.pem -out certificate.pem"
    subprocess.run(f"{request} {made}".split(), cwd=tmp_path, check=True, capture_output=True)
    return tmp_path / "certificate.pem"


@pytest.fixture
def secure_url(server_url, certificate):
    if (address := urlsplit(server_url)).hostname != HOST:
        pytest.skip("the proxy is for servers on loopback")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_name("key.pem"))

    def relay(client, *_):
        with (
            suppress(OSError),
            context.wrap_socket(client, server_side=True) as near,
            socket.create_connection((HOST, address.port)) as far,
        ):
            while data := (ready := select.select([near, far], [], [])[0][0]).recv(1 << 16):
                (far if ready is near else near).sendall(data)

    with socketserver.ThreadingTCPServer((HOST, 0), relay) as proxy:
        proxy.daemon_threads = True
        Thread(target=proxy.serve_forever, args=[0.01]).start()
        url = server_url.replace("falkor:", "falkors:").replace("bolt:", "bolt+s:")
        yield url.replace(f":{address.port}/", f":{proxy.server_address[1]}/")
        proxy.shutdown()


def test_the_certificate_and_its_host_are_checked(secure_url, certificate):
    config = {"engine": {"ca_file": str(certificate)}}
    with store(secure_url, (), CHAIN, config=config) as graph:
        assert graph.call("impact", entity="s0").total == 4
    for url, trusting in ((secure_url, {}), (secure_url.replace(HOST, "localhost"), config)):
        with pytest.raises(EngineError, match=r"CERTIFICATE_VERIFY|CertVerification"):
            hopline.connect(url, config=trusting).call("schema")
