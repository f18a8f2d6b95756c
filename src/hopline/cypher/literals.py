"""Names and strings written as Cypher."""

from __future__ import annotations

# Words that not every engine takes as a bare name.
_RESERVED = """
    ACYCLIC ALL AND ANY ASC ASCENDING CASE CAST COLUMN CREATE DBTYPE DEFAULT DESC DESCENDING DISTINCT
    ELSE END ENDS EXISTS FALSE FOR GLOB GROUP HEADERS HINT IN INDEX INSTALL JOIN MACRO MULTI_JOIN NONE
    NOT NULL ON ONLY OPTIONAL OPTIONS OR ORDER PRIMARY PROFILE SHORTEST SINGLE SORTED STARTS TABLE THEN TRAIL
    TRUE UNION UNWIND WHEN WHERE WITH WSHORTEST XOR
"""
RESERVED = frozenset(_RESERVED.split())


def backticked(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def written_name(name: str) -> str:
    """A label, type or property, in backticks only if it needs them."""
    is_plain = name.isascii() and name.isidentifier() and name.upper() not in RESERVED
    return name if is_plain else backticked(name)


def written_text(text: str) -> str:
    """A string literal, for showing to a reader. Values in a query that runs are bound instead."""
    return (
        "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n").replace("\r", "\\r") + "'"
    )
