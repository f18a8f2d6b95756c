"""The reference is what the code says, nothing public is left undescribed, and the examples in docstrings run."""

import doctest
import inspect
import json
import shutil
from pathlib import Path

import pytest

import hopline
from hopline.plugins import File
from hopline.sources.file import Load
from hopline.sources.options import ReadOptions
from hopline.tools.schemas import output_schema
from tests.compatibility.public_objects import methods
from tests.manual.reference.docstrings import Docstring
from tests.manual.reference.markdown import UNDESCRIBED
from tests.manual.reference.pages import FOLDER, generated_pages
from tests.manual.reference.python_page import public_groups

PUBLIC = {name: member for named in public_groups().values() for name, member in named.items()}
PUBLIC |= {
    f"{name}.{method}": member
    for name, kind in PUBLIC.items()
    if inspect.isclass(kind)
    for method, member in methods(kind).items()
}
FUNCTIONS = {name: member for name, member in PUBLIC.items() if inspect.isfunction(member)}


@pytest.fixture(scope="module")
def pages():
    return generated_pages()


@pytest.fixture(scope="module")
def loaded_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    shutil.copytree(Path(__file__).parents[2] / "examples" / "estate", folder / "examples" / "estate")
    with hopline.connect(folder / ".hopline", config={}) as graph:
        graph.load(folder / "examples" / "estate")
    return folder


def compose_file():
    """As a reader is given it."""
    path = Path("examples/estate/compose.yaml").resolve()
    return File(path, Load(ReadOptions(), Path.cwd()), path.parent, named=True)


def test_the_reference_is_current(pages):
    on_disk = {path.name: path.read_text() for path in FOLDER.iterdir()}
    assert [name for name in on_disk | pages if on_disk.get(name) != pages.get(name)] == [], "run: make docs"


def test_every_option_argument_key_and_field_is_described(pages):
    lines = [f"{name}: {line}" for name, text in pages.items() for line in text.splitlines()]
    assert [line for line in lines if UNDESCRIBED in line] == []


def test_a_docstring_describes_exactly_the_parameters_that_there_are():
    """One with no `Args` must name each parameter in its prose, or the function whose parameters it shares."""
    wrong = []
    for name, function in FUNCTIONS.items():
        docstring = Docstring.of(function)
        parameters = [each for each in inspect.signature(function).parameters if each != "self"]
        if docstring.arguments:
            is_right = list(docstring.arguments) == parameters
        else:
            is_right = "same parameters" in docstring.prose or all(
                each in docstring.prose for each in parameters
            )
        if not is_right:
            wrong.append(name)
    assert wrong == []


def test_every_public_class_function_and_method_has_a_purpose_and_an_example():
    """A property needs only its purpose, as a field does."""
    docstrings = {name: Docstring.of(member) for name, member in PUBLIC.items()}
    assert [name for name, docstring in docstrings.items() if not docstring.prose] == []
    assert [
        name for name, member in PUBLIC.items() if callable(member) and not docstrings[name].example
    ] == []


def test_examples_stay_out_of_the_schema_that_an_mcp_client_gets():
    assert ">>>" not in json.dumps(output_schema(hopline.Result))


@pytest.mark.parametrize("name", [name for name, member in PUBLIC.items() if Docstring.of(member).example])
def test_the_example_in_a_docstring_runs(name, loaded_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(loaded_folder, tmp_path / "you"))
    report = []
    with hopline.connect() as graph:
        names = {"hopline": hopline, "graph": graph, "file": compose_file()}
        test = doctest.DocTestParser().get_doctest(Docstring.of(PUBLIC[name]).example, names, name, None, 0)
        outcome = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(
            test, out=report.append
        )
    assert outcome.attempted > 0
    assert not outcome.failed, "".join(report)
