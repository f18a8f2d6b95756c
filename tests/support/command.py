"""Runs the command in this process, which saves a second of imports for each run."""

import json

from typer.testing import CliRunner

from hopline.interfaces.cli import build_app


def hopline(*arguments, status=0, input=None):
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), input=input, catch_exceptions=False)
    assert status is None or result.exit_code == status, result.output
    return result


def hopline_json(*arguments, status=0):
    return json.loads(hopline(*arguments, "--json", status=status).stdout)
