"""Neo4j Community on loopback, from the jars that `make test-neo4j` gets.

HOPLINE_TEST_NEO4J_JARS names the folder of one release's jars. HOPLINE_TEST_NEO4J instead names databases that
are already running (`neo4j://user:password@host/database`, with spaces between them). They are emptied.
"""

import os
import re
import shutil
from contextlib import ExitStack
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.server_processes import HOST, PASSWORD, BoltClient, Server

JARS = os.environ.get("HOPLINE_TEST_NEO4J_JARS")
RUNNING = os.environ.get("HOPLINE_TEST_NEO4J", "").split()
IS_NEO4J = bool(JARS or RUNNING)

_FIRST_PASSWORD = "neo4j"
_SETTINGS = {
    "server.default_listen_address": HOST,
    "server.default_advertised_address": HOST,
    "server.bolt.enabled": "true",
    "server.http.enabled": "false",
    "server.https.enabled": "false",
    "dbms.security.auth_enabled": "true",
    # Both are on by default, and the first reports to Neo4j's makers.
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "false",
}
# Planning is most of what the tests cost, and their graphs are too small for a better plan to matter.
_SETTINGS_FOR_TESTS = {"dbms.cypher.min_replan_interval": "1h", "server.memory.pagecache.size": "64m"}
_JAVA_FOR_TESTS = ("-Xms768m", "-Xmx768m", "-XX:TieredStopAtLevel=1")
# 5.26 refuses to start with a setting that it doesn't know.
_SETTINGS_OF_2026 = {
    # Both are on by default, and the second broadcasts to the local network.
    "dbms.fleet_manager.enabled": "false",
    "server.fleet_discovery.enabled": "false",
    "db.query.default_language": "CYPHER_25",
}


def java_of_at_least(version):
    """The oldest installed Java that will do, since each Neo4j is made for the Java of its time."""
    homes = [*Path("/usr/lib/jvm").glob("*"), Path(os.environ.get("JAVA_HOME", "."))]
    if on_path := shutil.which("java"):
        homes.append(Path(on_path).resolve().parents[1])
    installed = {
        int(re.search(r'JAVA_VERSION="(\d+)', (home / "release").read_text())[1]): home / "bin/java"
        for home in homes
        if (home / "release").is_file() and (home / "bin/java").is_file()
    }
    if not (usable := [each for each in installed if each >= version]):
        pytest.fail(f"This Neo4j needs Java {version} or later. Install it, and set JAVA_HOME.")
    return installed[min(usable)]


class Neo4jServer(Server, BoltClient):
    """Tuned to start quickly in little memory. With `tuned_for_speed`, it runs as it would in production."""

    def __init__(self, folder, jars=JARS, *, tuned_for_speed=False):
        super().__init__(folder)
        self._jars, self._tuned_for_speed = Path(jars).resolve(), tuned_for_speed
        self._has_password = False

    def command(self):
        is_2026 = not any(self._jars.glob("neo4j-kernel-5.*"))
        settings = _SETTINGS | (_SETTINGS_OF_2026 if is_2026 else {})
        settings |= {
            "server.bolt.listen_address": f"{HOST}:{self.port}",
            "server.bolt.advertised_address": f"{HOST}:{self.port}",
        }
        settings |= {"server.memory.pagecache.size": "512m"} if self._tuned_for_speed else _SETTINGS_FOR_TESTS
        (self.folder / "neo4j.conf").write_text(
            "".join(f"{name}={value}\n" for name, value in settings.items())
        )
        tuning = ["-Xmx2g"] if self._tuned_for_speed else _JAVA_FOR_TESTS
        return [
            java_of_at_least(21 if is_2026 else 17),
            *tuning,
            *("-XX:+UseSerialGC", "-cp", f"{self._jars}/*", self._main_class()),
            *(f"--home-dir={self.folder}", f"--config-dir={self.folder}"),
        ]

    def _main_class(self):
        """Its name differs between releases."""
        with ZipFile(next(self._jars.glob("neo4j-[0-9]*.jar"))) as jar:
            return jar.read("META-INF/services/org.neo4j.server.startup.EntryPoint").decode().strip()

    def answers(self):
        from neo4j.exceptions import DriverError, TransientError

        try:
            if not self._has_password:
                change = "ALTER CURRENT USER SET PASSWORD FROM $old TO $new"
                url = self.fresh().replace(PASSWORD, _FIRST_PASSWORD)
                self.run(url, change, "system", old=_FIRST_PASSWORD, new=PASSWORD)
                self._has_password = True
            return self.run(self.fresh(), "RETURN 1")
        except (DriverError, TransientError):
            return False

    def fresh(self):
        return f"bolt://neo4j:{PASSWORD}@{HOST}:{self.port}/neo4j"


class Neo4jPool(BoltClient, ExitStack):
    """Community has one database, so each graph that is in use at the same time takes a server of its own."""

    def __init__(self, folder):
        super().__init__()
        self._folder, self._free = folder, list(RUNNING)

    def fresh(self):
        if not self._free:
            if not JARS:
                pytest.skip("this test needs one more database in HOPLINE_TEST_NEO4J")
            folder = self._folder / str(len(list(self._folder.iterdir())))
            return self.enter_context(Neo4jServer(folder)).fresh()
        url = self._free.pop()
        self.run(url, "MATCH (n) DETACH DELETE n")
        # Hopline's own indexes stay, since every change to an index makes Neo4j plan each statement again.
        theirs = "YIELD name, properties WHERE NOT properties[0] STARTS WITH '__' RETURN name"
        for [name] in self.run(url, f"SHOW CONSTRAINTS {theirs}"):
            self.run(url, f"DROP CONSTRAINT `{name}`")
        for [name] in self.run(url, f"SHOW INDEXES {theirs}"):
            self.run(url, f"DROP INDEX `{name}`")
        return url

    def discard(self, url):
        self._free.append(url)
