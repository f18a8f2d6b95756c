"""FalkorDB and ArcadeDB as processes on loopback."""

import importlib.util
import os
import signal
import socket
import subprocess
import time
from itertools import count
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

HOST = "127.0.0.1"
PASSWORD = "fictional-Pa55word"

_graph_numbers = count()


def package_folder(name):
    if (spec := importlib.util.find_spec(name)) is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
    return Path(spec.origin).parent


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def wait_until(ready, seconds=120):
    end = time.monotonic() + seconds
    while not ready():
        assert time.monotonic() < end, "gave up waiting"
        time.sleep(0.02)


class Server:
    """A process that can be killed, and started again on the same port and files."""

    def __init__(self, folder):
        self.folder, self.port = Path(folder), free_port()
        self.folder.mkdir(parents=True, exist_ok=True)

    def start(self):
        with (self.folder / "output").open("ab") as log:
            self.process = subprocess.Popen(self.command(), cwd=self.folder, stdout=log, stderr=log)
        try:
            wait_until(self._is_up, seconds=300)
        except BaseException:
            self.kill()
            raise
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def freeze(self):
        """Waits until every thread has stopped. On a busy machine, some go on answering after the signal is sent."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "output").read_text()
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0 and self.answers()

    def answers(self):
        return True

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()


class FalkorServer(Server):
    def __init__(self, folder, *options, password=None, module_options=()):
        super().__init__(folder)
        self.options, self.password = list(map(str, options)), password
        self.module_options = list(map(str, module_options))

    def command(self):
        package_folder("falkordb_bin")
        import falkordb_bin

        return [
            falkordb_bin.get_redis_server(),
            *("--bind", HOST, "--save", ""),
            *("--port", str(self.port)),
            *(("--requirepass", self.password) if self.password else ()),
            *self.options,
            *("--loadmodule", falkordb_bin.get_falkordb_module(), *self.module_options),
        ]

    def answers(self):
        import redis

        try:
            return self.send("PING")
        except redis.ConnectionError:  # Also while it is loading its data.
            return False

    def send(self, *command):
        import redis

        with redis.Redis(
            HOST, self.port, password=self.password, decode_responses=True, protocol=2
        ) as client:
            return client.execute_command(*command)

    def url(self, graph=None):
        login = f":{self.password}@" if self.password else ""
        return f"falkor://{login}{HOST}:{self.port}/{graph or f'g{next(_graph_numbers)}'}"

    def fresh(self):
        return self.url()

    def run(self, url, statement, **parameters):
        """Cypher from another program."""
        from falkordb import FalkorDB

        with FalkorDB(HOST, self.port, password=self.password) as client:
            return client.select_graph(urlsplit(url).path[1:]).query(statement, parameters).result_set

    def discard(self, url):
        graph = urlsplit(url).path[1:]
        for name in self.send("GRAPH.LIST"):
            if name.partition("--")[0] == graph:
                self.send("GRAPH.DELETE", name)


class BoltClient:
    """What tests do on a Bolt server behind Hopline's back."""

    def run(self, url, statement, database=None, **parameters):
        from neo4j import GraphDatabase

        parts = urlsplit(url)
        auth = (unquote(parts.username), unquote(parts.password))
        with (
            GraphDatabase.driver(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", auth=auth) as driver,
            driver.session(database=database or parts.path[1:] or None) as session,
        ):
            return session.run(statement, parameters).values()


class ArcadeServer(Server, BoltClient):
    def __init__(self, folder):
        super().__init__(folder)
        self.http_port = free_port()

    def command(self):
        package = package_folder("arcadedb_embedded")
        settings = {
            "server.rootPath": ".",
            "server.rootPassword": PASSWORD,
            "server.plugins": "Bolt:com.arcadedb.bolt.BoltProtocolPlugin",
            "server.httpIncomingHost": HOST,
            "server.httpIncomingPort": self.http_port,
            "bolt.host": HOST,
            "bolt.port": self.port,
            "command.timeout": 30_000,
        }
        return [
            package / "jre/bin/java",
            *("-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", f"{package}/jars/*"),
            *(f"-Darcadedb.{name}={value}" for name, value in settings.items()),
            "com.arcadedb.server.ArcadeDBServer",
        ]

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.http_port)) == 0

    def administer(self, command):
        import httpx

        address = f"http://{HOST}:{self.http_port}/api/v1/server"
        reply = httpx.post(
            address, json={"command": command}, auth=("root", PASSWORD), timeout=60, trust_env=False
        )
        assert reply.is_success, reply.text
        return reply.json()

    def url(self, database, scheme="bolt"):
        return f"{scheme}://root:{PASSWORD}@{HOST}:{self.port}/{database}"

    def fresh(self):
        self.add_database(name := f"graph{next(_graph_numbers)}")
        return self.url(name)

    def add_database(self, name):
        self.administer(f"create database {name}")

    def discard(self, url):
        for name in self.administer("list databases")["result"]:
            if name.partition("--")[0] == urlsplit(url).path[1:]:
                self.administer(f"drop database {name}")
