from contextlib import closing

import pytest

import hopline
from hopline.engines.embedded.store import EmbeddedStore
from hopline.engines.protocol import Write
from tests.support.cypher import estate


@pytest.fixture(scope="package")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cypher") / "store"
    with closing(EmbeddedStore(folder, "default")) as engine:
        engine.write(Write([estate()]))
    return folder


@pytest.fixture(scope="package")
def graph(store, tmp_path_factory):
    # The audit log is kept elsewhere, so that nothing in the store's folder has a reason to change.
    config = {
        "audit": {"path": tmp_path_factory.mktemp("audit") / "audit.jsonl"},
        "principals": {"guest": {"nodes": [{"label": "Service"}]}},
    }
    with hopline.connect(store, config=config) as connected:
        yield connected
