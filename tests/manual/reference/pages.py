"""The pages of docs/reference, as the code has them now."""

from pathlib import Path

from hopline.evaluation.suite import Suite
from hopline.graph.config import Config
from hopline.packs.pack_file import PackFile, PackPlan
from hopline.traversal.plans.language import Plan
from tests.manual.reference.command_page import command_page
from tests.manual.reference.python_page import python_page
from tests.manual.reference.tool_page import tool_page
from tests.manual.reference.yaml_page import keys_table, yaml_page

FOLDER = Path(__file__).parents[3] / "docs" / "reference"

_NOTICE = (
    "<!-- Generated from the code by `make docs`. Change the docstring or the help text, not this page. -->"
)


def generated_pages():
    more_plan_keys = [name for name in PackPlan.model_fields if name not in Plan.model_fields]
    pages = {
        "commands.md": command_page(),
        "tools.md": tool_page(),
        "python.md": python_page(),
        "configuration.md": yaml_page("Configuration", Config),
        "suite-file.md": yaml_page("The evaluation suite file", Suite),
        "pack-file.md": [
            *yaml_page("The pack file", PackFile),
            "## A pack's plans",
            "A plan has the arguments of [`follow`](tools.md#follow), with `union`, `intersect` and `subtract` in\n"
            "place of `combine`. In a pack it also has these keys.",
            keys_table(PackPlan, more_plan_keys),
        ],
    }
    return {name: "\n\n".join(filter(None, [_NOTICE, *blocks])) + "\n" for name, blocks in pages.items()}
