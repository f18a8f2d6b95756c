"""A table of claims as Parquet bytes."""

from __future__ import annotations

import pyarrow as pa

from hopline.core.errors import EngineError


def to_parquet(table: pa.Table) -> bytes:
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    # Keys mostly differ, so a dictionary and statistics would cost time and save nothing.
    pq.write_table(
        table,
        sink,
        compression="zstd",
        use_dictionary=False,
        write_statistics=False,
        write_page_checksum=True,
        # Otherwise a list's items come back under another name, which makes it another type in a set or a dict.
        use_compliant_nested_type=False,
    )
    written: bytes = sink.getvalue().to_pybytes()
    return written


def from_parquet(saved: bytes) -> pa.Table:
    import pyarrow.parquet as pq

    try:
        return pq.ParquetFile(pa.BufferReader(saved), page_checksum_verification=True).read(use_threads=False)
    except (OSError, pa.ArrowException) as error:
        raise EngineError(
            f"A batch of facts in the store is damaged: {error}. Restore it from a backup."
        ) from error
