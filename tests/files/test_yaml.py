import pytest
from pydantic import BaseModel, ConfigDict

from hopline.core.errors import FileError
from hopline.files.yaml import line_of, load_document, load_model


class Inner(BaseModel):
    model_config = ConfigDict(extra="forbid")
    depth: int
    relation: str = ""


class Outer(BaseModel):
    model_config = ConfigDict(extra="forbid")
    tools: dict[str, list[Inner | None]] = {}


@pytest.fixture
def file(tmp_path):
    def make(text):
        (tmp_path / "f.yaml").write_text(text, encoding="utf-8")
        return tmp_path / "f.yaml"

    return make


def test_only_numbers_and_true_and_false_are_typed(file):
    text = "a: [no, 007, 2024-01-02, 1:30, 12, -1.5, true, ~, '12']\n1: x"
    assert load_document(file(text)).value == {
        "a": ["no", "007", "2024-01-02", "1:30", 12, -1.5, True, None, "12"],
        "1": "x",
    }


def test_own_keys_beat_merged_ones_and_earlier_merges_beat_later(file):
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2, w: 2}\nc:\n  x: 3\n  <<: [*a, *b]\n  w: 3"
    assert load_document(file(text)).value["c"] == {"x": 3, "y": 1, "z": 2, "w": 3}


def test_a_tag_constructs_nothing(file):
    assert load_document(file("a: !!python/object/apply:os.getcwd []")).value == {"a": []}


def test_an_empty_file_is_the_defaults(file):
    assert load_model(file("# nothing\n"), Outer) == Outer()


def test_line_of_finds_the_nearest_thing(file):
    path = file("tools:\n  a:\n    - depth: 1\n    - depth: 2\n      relation: x\n")
    assert line_of(path, ["tools", "a", 1, "relation"]) == 5
    assert line_of(path, ["tools", "a", 0, "absent"]) == 3


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("tools:\n  a:\n    - relation: x\n      deptH: 1", 4, "Did you mean depth?"),
        ("tools:\n  a:\n    - depth: deep", 3, "tools.a[0].depth should be a valid integer"),
        ("tools:\n  a:\n    - relation: x", 3, "tools.a[0].depth is missing"),
        ("tools: {}\ntools: {}", 2, "already on line 1"),
        ("tools:\n\ta: []", 2, "spaces, not tabs"),
        ("tools: {}\n---\ntools: {}", 3, "second document"),
        ("tools: &a [*a]", 1, "no finished anchor"),
        ("- 1", 1, "should be a mapping"),
        ("tools:\n  a: 1", 2, "tools.a should be a list"),
        pytest.param("a: " + "[" * 100_000, 1, "nest", id="deep in brackets"),
        pytest.param("- " * 150 + "a", 1, "nested more than 100", id="deep"),
        pytest.param(BOMB, 19, "aliases expand", id="aliases"),
    ],
)
def test_errors_name_the_line_and_the_cause(file, text, line, cause):
    with pytest.raises(FileError) as caught:
        load_model(file(text), Outer)
    assert caught.value.line == line
    assert cause in caught.value.cause
