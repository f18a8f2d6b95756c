import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.support.reading import refusal


@pytest.mark.parametrize("word", [b"source", b"basket"])
def test_a_heading_or_a_cell_that_is_not_unicode_is_refused(tmp_path, word):
    out = pa.BufferOutputStream()
    table = pa.table({"source": ["basket"], "target": ["db"]})
    parquet.write_table(table, out, compression="none", store_schema=False)
    damaged = out.getvalue().to_pybytes().replace(word, b"\x99" * len(word))
    assert "not valid Parquet" in refusal(tmp_path, {"e.parquet": damaged})
