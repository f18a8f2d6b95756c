"""Scripts that run in a process of their own, with `graph` open on a store."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

_PREAMBLE = """
import sys, hopline
from hopline.core.records import Record
from tests.support.graphs import edge, node, source, write
graph = hopline.connect(sys.argv[1])
"""

needs_permissions = pytest.mark.skipif(
    not shutil.which("setpriv"), reason="needs setpriv, so that permissions bind root too"
)


@contextmanager
def running(script, *arguments, prefix=()):
    command = [*prefix, sys.executable, "-c", _PREAMBLE + script, *map(str, arguments)]
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=root) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def read_only(folder):
    """Gives the `prefix` for a process that may not write to the folder."""
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    try:
        yield ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
