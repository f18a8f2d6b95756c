"""Where a library can't be installed or loaded, Hopline does what it can without it, and names the cure."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
SHOP = ROOT / "examples" / "shop"


@pytest.fixture
def python_without(tmp_path):
    """Runs Python where importing a library fails with the given message, in worker processes too."""

    def run(library, message, *arguments):
        (tmp_path / f"{library}.py").write_text(f"raise ImportError({message!r})")
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("platform_version", "is_installed"),
    [
        ("Darwin Kernel Version 23.6.0: Mon Jul 29 21:14:30 PDT 2024", False),
        ("Darwin Kernel Version 24.1.0: Thu Oct 10 21:03:15 PDT 2024", True),
        ("#1 SMP PREEMPT_DYNAMIC Debian 6.1.123-1", True),
        ("10.0.22631", True),
    ],
)
def test_ladybug_is_left_out_only_where_it_has_no_wheel(platform_version, is_installed):
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [ladybug] = [each for each in map(Requirement, dependencies) if each.name == "ladybug"]
    assert ladybug.marker.evaluate({"platform_version": platform_version}) == is_installed


def test_without_ladybug_only_cypher_is_lost(python_without):
    def hopline(*arguments):
        return python_without("ladybug", "libssl.3.dylib is missing", "-m", "hopline", *arguments)

    assert hopline("load", SHOP).returncode == 0
    assert "cart/store.js:3" in hopline("ask", "What breaks if redis goes down?").stdout
    refusal = hopline("call", "cypher", "query=MATCH (n) RETURN count(n)")
    assert refusal.returncode in (1, 2)
    assert "OpenSSL 3" in refusal.stdout + refusal.stderr


def test_the_command_names_the_cure_for_a_library_that_will_not_load(python_without):
    ended = python_without("pyarrow", "DLL load failed while importing lib", "-m", "hopline", "load", SHOP)
    assert ended.returncode == 2
    assert "Visual C++" in ended.stderr
    assert "Traceback" not in ended.stderr


def test_python_names_the_cure_too(python_without):
    ended = python_without("numpy", "wrong architecture", "-c", "import hopline; hopline.connect")
    assert "wrong architecture" in ended.stderr
    assert "in a new virtual environment" in ended.stderr
