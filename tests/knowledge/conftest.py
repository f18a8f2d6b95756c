import shutil

import pytest

import hopline
from tests.support.graphs import store
from tests.support.knowledge import CONFIG, EDGES, NODES


@pytest.fixture(scope="session")
def loaded_once(tmp_path_factory):
    store(folder := tmp_path_factory.mktemp("estate"), NODES, EDGES).close()
    return folder


@pytest.fixture
def graph(loaded_once, tmp_path):
    with hopline.connect(shutil.copytree(loaded_once, tmp_path / "store"), config=CONFIG) as opened:
        yield opened
