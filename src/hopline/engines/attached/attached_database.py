"""Reads another program's database through a local index, which is kept in the user's state folder."""

from __future__ import annotations

import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable, Collection, Mapping
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from hopline.core.batches import SOURCE
from hopline.core.errors import EngineError, HoplineError
from hopline.core.limits import Deadline
from hopline.core.policy import DEFAULT_TENANT, Access
from hopline.core.records import Record
from hopline.core.values import decode, encode
from hopline.engines.attached.attached_tables import Tables, captions_of, facts_of, namings_of
from hopline.engines.embedded.index.index import build_index
from hopline.engines.embedded.index.index_folder import IndexFolder
from hopline.engines.embedded.index.index_reader import IndexReader, Readers
from hopline.engines.embedded.record.store_file import LONGEST_WAIT_SECONDS
from hopline.engines.engine_settings import EngineSettings
from hopline.engines.foreign import THEIRS, Caption, Naming, foreign_source
from hopline.engines.ladybug.copies import CypherCopies
from hopline.engines.ladybug.table_names import DatabaseNaming, TableNaming
from hopline.engines.ladybug.worker import QueryWorker
from hopline.engines.protocol import EMBEDDED_NODE_BUDGET, Contents, Engine, Write
from hopline.engines.reader import Reader
from hopline.facts.fact_tables import Facts
from hopline.files.durable import replace_text
from hopline.files.places import state_folder

if TYPE_CHECKING:
    from hopline.cypher.query_result import QueryRows

_TRIES = 3
_TOKEN = "attached"  # The folder of an index already says what it is of.


def attached_opener(path: Path, writable: bool, settings: EngineSettings) -> Callable[[str], Engine]:
    if writable:
        raise HoplineError(
            f"'writable: true' is for servers. Hopline never writes to {path}, since the Ladybug release that made "
            "it might not open it afterwards. Export it, and load that into a store."
        )

    def open_tenant(tenant: str) -> Engine:
        if tenant != DEFAULT_TENANT:
            raise HoplineError(f"{path} is one database, so it has no tenant '{tenant}'.")
        return AttachedDatabase(path, settings)

    return open_tenant


class _Copy(NamedTuple):
    readers: Readers
    namings: dict[str, Naming]
    captions: dict[str, Caption]


class AttachedDatabase(Engine):
    dialect = "ladybug"
    node_budget = EMBEDDED_NODE_BUDGET
    writable = False
    filters_cypher = True

    def __init__(self, path: Path, settings: EngineSettings) -> None:
        self._path, self._labels = path, settings.labels
        self._folder = state_folder(f"ladybug://{path}") / "indexes"
        self._copies: tuple[str, dict[frozenset[str], _Copy]] = ("", {})
        self._worker = QueryWorker()
        self._restricted = CypherCopies(self._folder.with_name("cypher"))

    def read(self, access: Access, deadline: Deadline, node_budget: int) -> Reader:
        return self._reader(access)

    def _reader(self, access: Access) -> IndexReader:
        copy = self._copy(frozenset())
        # Rows show names and keys, so a caller who may not see those properties needs an index with others.
        if any(not access.hidden.isdisjoint(naming) for naming in copy.namings.values()):
            copy = self._copy(access.hidden)
        reader = copy.readers.under(access)
        reader.captions = copy.captions
        return reader

    def write(self, write: Write) -> int:
        raise HoplineError(f"{self._path} is a database that another program made, so it is read-only.")

    def records(
        self, kind: str, *, ids: Collection[str] | None = None, subjects: Collection[str] | None = None
    ) -> list[Record]:
        return []

    def contents(self) -> Contents:
        def theirs(table: pa.Table) -> pa.Table:
            return table.append_column(SOURCE, pa.repeat(THEIRS, len(table)))

        tables = self._extract()
        facts = facts_of(tables, namings_of(tables, self._labels, ()))
        nodes = {label: theirs(table) for label, table in facts.nodes.items()}
        edges = {triple: theirs(table) for triple, table in facts.edges.items()}
        return Contents(Facts(nodes, edges), [foreign_source(self._path.name)])

    def query_visible(
        self, access: Access, text: str, parameters: Mapping[str, Any], *, timeout: float, max_rows: int
    ) -> QueryRows:
        token, facts = _digest(self._stamp(), self._label_settings()), self._reader(access).facts
        return self._restricted.run(
            token, access, facts, text, parameters, timeout=timeout, max_rows=max_rows
        )

    def query(self, text: str, parameters: Mapping[str, Any], *, timeout: float, max_rows: int) -> QueryRows:
        tables = {
            label: TableNaming(label, key=str(key), name=name or str(key))
            for label, (name, key) in self._copy(frozenset()).namings.items()
        }
        naming = DatabaseNaming(tables)
        return self._worker.run(
            self._path, text, parameters, timeout=timeout, max_rows=max_rows, naming=naming
        )

    def close(self) -> None:
        self._worker.close()
        self._restricted.close()
        self._copies = ("", {})

    def _copy(self, hidden: frozenset[str]) -> _Copy:
        stamp, (known, copies) = self._stamp(), self._copies
        if stamp != known:
            self._copies = (stamp, copies := {})
        if hidden not in copies:
            labels = self._label_settings()
            try:
                copies[hidden] = self._saved(self._folder / stamp / _digest(labels, sorted(hidden)), hidden)
            except OSError as error:
                raise EngineError(
                    f"The index of {self._path} can't be kept in {self._folder}: {error}"
                ) from error
        return copies[hidden]

    def _label_settings(self) -> dict[str, Any]:
        return {label: each.model_dump() for label, each in self._labels.items()}

    def _saved(self, folder: Path, hidden: frozenset[str]) -> _Copy:
        from filelock import FileLock

        index, listing = IndexFolder(folder / "index"), folder / "labels.json"
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(self._folder / "build.lock", timeout=LONGEST_WAIT_SECONDS):
            if not ((opened := index.open(_TOKEN)) and listing.exists()):
                tables = self._extract()
                namings = namings_of(tables, self._labels, hidden)
                opened = index.save_built(_TOKEN, build_index(Contents(facts_of(tables, namings))))
                replace_text(listing, encode([namings, captions_of(tables, namings)]))
                index.sweep(_TOKEN, opened)
                for older in self._folder.iterdir():
                    if older.is_dir() and older != folder.parent:
                        shutil.rmtree(older, ignore_errors=True)
            saved_namings, captions = decode(listing.read_bytes())
        return _Copy(
            opened.readers,
            {label: Naming(*each) for label, each in saved_namings.items()},
            {label: Caption(*each) for label, each in captions.items()},
        )

    def _stamp(self) -> str:
        """Changes whenever the database does."""
        if not self._path.is_file():
            raise HoplineError(f"There is no Ladybug database file at {self._path}.")
        stamps = []
        for path in (self._path, Path(f"{self._path}.wal")):
            try:
                status = path.stat()
            except FileNotFoundError:
                continue
            stamps.append([status.st_ino, status.st_size, status.st_mtime_ns])
        return _digest(stamps)

    def _extract(self) -> Tables:
        # -P keeps files in the current folder from shadowing modules.
        command = [sys.executable, "-P", "-m", "hopline.engines.attached.extraction", str(self._path)]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        for _ in range(_TRIES):
            stamp = self._stamp()
            try:
                done = subprocess.run(
                    command, capture_output=True, env=environment, timeout=LONGEST_WAIT_SECONDS
                )
            except subprocess.TimeoutExpired:
                raise EngineError(
                    f"Ladybug took over {LONGEST_WAIT_SECONDS} s to read {self._path}."
                ) from None
            if self._stamp() != stamp:
                continue
            if done.returncode:
                said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
                raise EngineError(
                    f"Ladybug ended with status {done.returncode} while reading {self._path}. {said}"
                )
            reply: Tables | EngineError = pickle.loads(done.stdout)
            if isinstance(reply, EngineError):
                raise reply
            return reply
        raise EngineError(f"Another program kept changing {self._path} while it was being read. Try again.")


def _digest(*values: object) -> str:
    return sha256(encode(values).encode()).hexdigest()[:16]
