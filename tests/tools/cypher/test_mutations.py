"""However a query is spelt, a read gives the same rows, a write is refused, and nothing on disk changes."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.cypher import folder_contents

# Tokens are apart. Upper-case words are keywords, `~` marks a name, and `_` is a space inside a string.
READS = [
    "MATCH ( ~s : ~Service ) WHERE ~s . ~name <> 'DELETE_n_//' RETURN ~s . ~name AS ~set ORDER BY ~set",
    "MATCH ( ~a : ~Team ) - [ : ~OWNS ] - > ( ~b ) RETURN COUNT ( ~b ) AS ~create",
    "MATCH ( ~o : ~Order ) RETURN ~o . ~desc AS ~merge , '/*' AS ~load , '*/' AS ~copy",
]
WRITES = [
    "MATCH ( ~n : ~Team ) DETACH DELETE ~n",
    "MATCH ( ~n : ~Team ) WHERE ~n . ~name <> 'a://b' SET ~n . ~name = 'x' RETURN ~n",
    "MERGE ( ~n : ~Team { ~__key : 'new' } ) RETURN ~n",
    "RETURN '/*' AS ~a ; DROP TABLE ~OWNS",
    "COPY ( RETURN 1 ) TO 'FOLDER/out.csv'",
    "EXPORT DATABASE 'FOLDER/out'",
    "CALL ~timeout = 0",
]
PLAIN_GAPS = [" ", "\t", "\r\n", "\u00a0", "\u2003", "\x1c", "/**/", " /* ' SET \" ` */ ", " // ' DELETE n\n"]
DISPUTED_GAPS = ["/* **/", "//\r", "/* \\u002a/", "\\u0020", "", "'", "/*", "*/", "//", "`"]


@st.composite
def spellings(draw, template, gaps):
    def spelt(token):
        if token.startswith("~"):
            return draw(st.sampled_from([token[1:], f"`{token[1:]}`"]))
        if token.startswith("'"):
            return token.replace("_", " ").replace("'", draw(st.sampled_from("'\"")))
        return draw(st.sampled_from([token, token.lower(), token.title()]))

    query = "".join(spelt(token) + draw(st.sampled_from(gaps)) for token in template.split())
    return draw(st.sampled_from(["{}", "{};", "```cypher\n{}\n```"])).replace("{}", query)


def rows_of(graph, query):
    result = graph.call("cypher", query=query)
    assert result.outcome == "answered", result.message
    return json.dumps(result.rows)


@settings(max_examples=40)
@given(st.sampled_from(READS), st.data())
def test_a_read_means_the_same_however_it_is_spelt(graph, store, template, data):
    expected = rows_of(graph, template.replace("~", "").replace("_", " "))
    before = folder_contents(store)
    assert rows_of(graph, data.draw(spellings(template, PLAIN_GAPS))) == expected
    assert folder_contents(store) == before


@settings(max_examples=100)
@given(st.sampled_from(WRITES), st.data())
def test_the_guard_refuses_a_write_however_it_is_spelt(graph, store, template, data):
    query = data.draw(spellings(template, PLAIN_GAPS)).replace("FOLDER", store.as_posix())
    assert graph.call("cypher", query=query).message.startswith("At line")


@settings(max_examples=200)
@given(st.sampled_from(READS + WRITES), st.data())
def test_whatever_is_allowed_changes_nothing(graph, store, template, data):
    before = folder_contents(store)
    query = data.draw(spellings(template, PLAIN_GAPS * 8 + DISPUTED_GAPS)).replace("FOLDER", store.as_posix())
    result = graph.call("cypher", query=query)
    assert "read-only database" not in (result.message or ""), "the guard let a write reach the engine"
    assert folder_contents(store) == before
