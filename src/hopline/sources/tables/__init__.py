"""One reader for each format that is a table, whether delimited text or Parquet."""
