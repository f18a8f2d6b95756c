"""Corners of the Bolt adapter, some of them Neo4j's own ways, which ArcadeDB has to be made to show."""

import neo4j
import pytest

import hopline
from hopline.core.errors import EngineError
from hopline.engines.servers.bolt.bolt_connection import BoltConnection
from tests.support.graphs import node, store
from tests.support.servers import CHAIN, ON_BOLT

pytestmark = ON_BOLT


def test_a_load_waits_until_its_indexes_are_filled(fresh_graph, monkeypatch):
    listed, commit, filling = BoltConnection._listed_indexes, BoltConnection.commit, {}

    def slowly_filled(self, seconds):
        """Each index is still being filled the first time that it is listed."""
        indexes = listed(self, seconds)
        filling.update({index.on: index.on not in filling for index in indexes})
        return [index._replace(state="POPULATING") if filling[index.on] else index for index in indexes]

    def checked(self, statements, seconds):
        assert not any(filling.values())
        commit(self, statements, seconds)

    monkeypatch.setattr(BoltConnection, "_listed_indexes", slowly_filled)
    monkeypatch.setattr(BoltConnection, "commit", checked)
    with store(fresh_graph("bolt"), (), CHAIN):
        assert ("Service", "__key_hash") in filling


def test_a_value_that_python_cant_hold_is_not_called_a_lost_server(fresh_graph):
    with store(fresh_graph("bolt"), [node("a")]) as graph:
        result = graph.call("cypher", query="RETURN date('+12000-01-01') AS far")
    assert (result.outcome, "Python can't hold" in result.message) == ("refused", True)


def test_a_database_that_cant_be_created_gives_the_servers_reason(fresh_graph):
    with pytest.raises(EngineError, match=r"Create it first\. The server refused"):
        store(fresh_graph("bolt"), (), CHAIN, tenant="acme")


class LockClientStopped(neo4j.exceptions.ClientError):
    code, message = "Neo.ClientError.Transaction.LockClientStopped", "The transaction has been terminated."


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (LockClientStopped(), "gave no answer within"),
        (neo4j.exceptions.ConfigurationError("Not supported for the Bolt Protocol 4.4."), "5.13 or later"),
    ],
)
def test_errors_that_only_neo4j_gives(fresh_graph, monkeypatch, error, said):
    def fail(*arguments):
        raise error

    url = fresh_graph("bolt")
    monkeypatch.setattr(neo4j.Session, "run", fail)
    with pytest.raises(EngineError, match=said):
        hopline.connect(url).call("schema")
