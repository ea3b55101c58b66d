"""Copy the customers to DuckDB with dlt: python dlt_load.py BACKEND, with the URL in SOURCE_URL."""

import os
import sys

import dlt
from dlt.sources.sql_database import sql_table

table = sql_table(os.environ["SOURCE_URL"], "customers", backend=sys.argv[1], chunk_size=100_000)
pipeline = dlt.pipeline("copy", pipelines_dir="dlt", destination="duckdb")
pipeline.run(table, loader_file_format="parquet")
