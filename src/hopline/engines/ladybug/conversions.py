"""openCypher's conversions that Ladybug lacks, built from functions that it has.

They aren't macros, since Ladybug 0.22 can't open a database in which such a macro was saved.
"""

from hopline.engines.ladybug.token_edits import Form


def _with_argument(body: str) -> Form:
    """A call whose argument `body` may use several times, as `__x`."""
    return "list_extract(list_transform([", f"], __x -> {body}), 1)"


# A plain cast to an integer would round, and one by way of a double would lose the last digits of a long id.
_EXACT = "CAST(__x AS DECIMAL(38, 18))"
TO_INTEGER = _with_argument(
    f"CAST(CASE WHEN CAST(__x AS DOUBLE) < 0 THEN ceil({_EXACT}) ELSE floor({_EXACT}) END AS INT64)"
)

_TEXT = "CAST(__x AS STRING)"
TO_STRING = _with_argument(
    f"CASE typeof(__x) WHEN 'BOOL' THEN lower({_TEXT}) "
    rf"WHEN 'DOUBLE' THEN regexp_replace({_TEXT}, '(\\.\\d+?)0*$', '\\1') "
    f"WHEN 'TIMESTAMP' THEN replace({_TEXT}, ' ', 'T') + 'Z' ELSE {_TEXT} END"
)
