"""The example plugin, installed with pip, and plugins that are broken."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import hopline
from hopline.sources.registry import known_formats
from tests.support.reading import in_folder, write

EXAMPLE = Path(__file__).parents[2] / "examples" / "plugin"
UNITS = {
    "units/web.service": "[Unit]\nRequires=db.service\nWants=cache.service\n",
    "units/db.service": "[Unit]\nDescription=The database\n",
}


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder of installed packages, which only this test sees."""
    folder = tmp_path / "site-packages"
    folder.mkdir()
    monkeypatch.syspath_prepend(folder)
    known_formats.cache_clear()
    yield folder
    known_formats.cache_clear()


def test_an_installed_plugin_adds_a_reader_a_pack_and_conventions(site, tmp_path):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--quiet"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", site, EXAMPLE], check=True)
    write(tmp_path, UNITS)
    with hopline.connect(tmp_path / "store", pack="systemd") as graph:
        report = graph.load(tmp_path / "units")
        started = graph.call("started_with", unit="web.service")
    assert [source.format for source in report.sources] == ["systemd", "systemd"]
    assert sorted(row["name"] for row in started.rows) == ["cache.service", "db.service"]
    repository = {
        "compose.yaml": "services:\n  web: {build: web}\n  bus: {image: dbus-broker}\n",
        "web/requirements.txt": "dbus-next\n",
        "web/Dockerfile": "FROM python\n",
    }
    assert in_folder(tmp_path / "repository", repository).pairs() == ["web>bus"]


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("no_such_module:FORMAT", "ModuleNotFoundError"),
        ("json:loads", "it must name a hopline.plugins.Format"),
        ("hopline.sources.readers.graphml:GRAPHML", "there is already a format called graphml"),
    ],
)
def test_a_broken_plugin_is_named(site, tmp_path, target, cause):
    files = {
        "METADATA": "Name: odd\nVersion: 1\n",
        "entry_points.txt": f"[hopline.readers]\nodd = {target}\n",
    }
    write(site / "odd-1.dist-info", files)
    with pytest.raises(hopline.HoplineError, match=f"The plugin odd .*{cause}"):
        in_folder(tmp_path, UNITS)


@pytest.mark.parametrize(
    ("returned", "rule"),
    [
        ("file.source([Node('Host', 7)])", "7, but a key must be text"),
        ("file.source([Node(None, 'a')])", "a label must be text"),
        ("file.source([Node('Host', 'a', properties=None)])", "properties must be a dict"),
        ("file.source([Edge('a', 'R', 'b')])", "must be an End"),
        ("file.source([Edge(a, 'R', End('Host', 8))])", "8, but a key must be text"),
        ("file.source([('a', 'R', 'b')])", "must be a Node or an Edge"),
        ("file.source([Edge(a, 'R', a, origin=2)])", "must come from file.origin"),
        ("[Node('Host', 'a')]", "a list, but must return file.source"),
    ],
)
def test_a_readers_mistake_is_named_with_the_reader_and_the_file(site, tmp_path, returned, rule):
    module = (
        "from hopline.plugins import *\n"
        "a = End('Host', 'a')\n"
        f"FORMAT = Format('odd', is_file=lambda file: file.head.startswith('#odd'), read=lambda file: {returned})\n"
    )
    name = tmp_path.name
    files = {
        "METADATA": "Name: odd\nVersion: 1\n",
        "entry_points.txt": f"[hopline.readers]\nodd = {name}:FORMAT\n",
    }
    write(site / "odd-1.dist-info", files)
    write(site, {f"{name}.py": module})
    (path,) = write(tmp_path, {"hosts.odd": "#odd\n"})
    with hopline.connect(tmp_path / "store") as graph, pytest.raises(hopline.HoplineError) as raised:
        graph.load(path)
    assert raised.match(f"hosts.odd.*The odd reader gave .*{rule}")


@pytest.mark.parametrize(
    ("content", "format_"),
    [
        ("source,target\nweb,db\n", "edges"),
        ("services:\n  web: {depends_on: [db]}\n  db: {}\n", "compose"),
        ("nodes:\n- id: a\n- id: b\nlinks:\n- source: a\n  target: b\n", "node-link"),
        (json.dumps([{"parent": "web", "child": "db", "callCount": 1}]), "jaeger-dependencies"),
    ],
)
def test_a_file_with_no_ending_is_read_under_the_name_given(tmp_path, content, format_):
    from hopline.sources.options import ReadOptions
    from hopline.sources.read_files import read

    (path,) = write(tmp_path, {"tmp1": content})
    reading = read([path], ReadOptions(), base=tmp_path, names={path: "https://example.com/api?x=1.csv"})
    assert [(one.name, one.format) for one in reading.sources] == [
        ("https://example.com/api?x=1.csv", format_)
    ]
