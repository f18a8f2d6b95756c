import pytest

import hopline
from hopline.agent.document import LONGEST, reading
from hopline.graph.internals import runtime_of
from tests.support.knowledge import done, refused

TEXT = "Design notes\n\nSince March, search sends its digests\n  through mail’s queue — always.\n"


def quoting(graph, tmp_path, evidence):
    (tmp_path / "notes.md").write_text(TEXT, encoding="utf-16")
    edge = {"subject": "search", "relation": "DEPENDS_ON", "object": "mail", "source": "The chief architect"}
    return reading(runtime_of(graph).toolbox(), tmp_path / "notes.md").toolbox.call(
        "propose_assertion", edge | {"evidence": evidence}
    )


def test_a_passage_is_found_whatever_its_line_breaks_and_quotes(graph, tmp_path):
    done(quoting(graph, tmp_path, '"search sends its digests through mail\'s queue - always."'))
    [report] = graph.review().proposals()
    assert report.evidence_checked
    assert report.source.startswith("notes.md (sha256 ")


@pytest.mark.parametrize(
    ("evidence", "cause"),
    [
        ("search never sends its digests", "not in the document"),
        (["search sends its digests", "and mail is slow"], "not in the document"),
        ("mail", "too short"),
    ],
)
def test_anything_else_is_refused(graph, tmp_path, evidence, cause):
    assert cause in refused(quoting(graph, tmp_path, evidence))
    assert graph.review().proposals() == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b" \n", "empty"),
        (b"%PDF-1.7\n", "plain text"),
        (b"a" * (LONGEST + 1), "split"),
    ],
    ids=["missing", "empty", "pdf", "long"],
)
def test_a_file_that_cannot_be_read(graph, tmp_path, content, cause):
    if content:
        (tmp_path / "notes").write_bytes(content)
    with pytest.raises(hopline.HoplineError, match=f"(?i){cause}"):
        reading(runtime_of(graph).toolbox(), tmp_path / "notes")


def test_a_document_gives_no_right_to_propose(graph, tmp_path):
    with pytest.raises(hopline.HoplineError, match="propose_assertion"):
        reading(runtime_of(graph).toolbox("reader"), tmp_path / "notes.md")
