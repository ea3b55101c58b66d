"""The BigQuery client, and the jobs that it runs."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from google.api_core.exceptions import NotFound
from google.cloud import bigquery
from google.cloud.bigquery.retry import DEFAULT_JOB_RETRY
from google.cloud.bigquery.table import RowIterator

from pii_assets.errors import UsageError
from pii_assets.project.settings import SETTINGS_FILE, Settings
from pii_assets.warehouse.base import Row, WarehouseError
from pii_assets.warehouse.bigquery.errors import TOO_LONG, guarded
from pii_assets.warehouse.tables import SCRATCH, TableId

if TYPE_CHECKING:
    from dagster_gcp import BigQueryResource

DBT_RETRIES = 3
JOBS_AT_ONCE = 16
LONGEST_STATEMENT = 1024 * 1024


def dataset_of(layer: str) -> str:
    # Many projects have a `scratch` of their own, and ours is emptied after each run.
    return "pii_scratch" if layer == SCRATCH else layer


class Connection:
    def __init__(self, settings: Settings) -> None:
        if not settings.bigquery or settings.env not in settings.bigquery.projects:
            raise UsageError(
                f"{SETTINGS_FILE}: {settings.env} has no GCP project. Add `bigquery: {{projects: "
                f"{{{settings.env}: <project id>}}, location: <such as EU>}}`."
            )
        self.settings = settings.bigquery
        self.project = settings.bigquery.projects[settings.env]
        self.given: BigQueryResource | None = None
        """The resource of a run of the definitions, which a user may have replaced."""

    def resource(self) -> "BigQueryResource":
        from dagster_gcp import BigQueryResource

        from pii_assets.warehouse.bigquery.resource import EmulatedBigQuery

        location, endpoint = self.settings.location, self.settings.endpoint
        if endpoint:
            return EmulatedBigQuery(project=self.project, location=location, endpoint=endpoint)
        return BigQueryResource(project=self.project, location=location)

    @cached_property
    def client(self) -> bigquery.Client:
        with guarded(), self.resource().get_client() as client:
            return client

    def hold_client(self, stack: ExitStack) -> None:
        """Keep the given resource open, since its credentials last no longer."""
        if self.given:
            with guarded():
                self.client = stack.enter_context(self.given.get_client())

    def dbt_target(self) -> dict[str, Any]:
        endpoint = self.settings.endpoint
        emulated = {"method": "oauth-secrets", "token": "none", "api_endpoint": endpoint}
        return {
            "type": "bigquery",
            "project": self.project,
            "dataset": dataset_of(SCRATCH),
            "location": self.settings.location,
            "maximum_bytes_billed": self.settings.maximum_bytes_billed,
            "job_retries": DBT_RETRIES,
        } | (emulated if endpoint else {"method": "oauth"})

    def id_of(self, table: TableId) -> str:
        return f"{self.project}.{dataset_of(table.layer)}.{table.name}"

    def table(self, table_id: str) -> bigquery.Table | None:
        with guarded():
            try:
                return self.client.get_table(table_id)
            except NotFound:
                return None

    def dataset(self, layer: str) -> bigquery.Dataset | None:
        with guarded():
            try:
                return self.client.get_dataset(f"{self.project}.{dataset_of(layer)}")
            except NotFound:
                return None

    def job(self, sql: str, *, dry_run: bool = False) -> bigquery.QueryJob:
        """Start a query. A lost request is resent under the same job id, so it runs once."""
        if len(sql) > LONGEST_STATEMENT:
            raise WarehouseError(TOO_LONG)
        config = bigquery.QueryJobConfig(
            dry_run=dry_run,
            use_query_cache=not dry_run,  # a plan that is answered from the cache names no table
            maximum_bytes_billed=self.settings.maximum_bytes_billed,
            labels={"tool": "pii-assets"},
        )
        return self.client.query(sql, config)

    def result(self, sql: str) -> RowIterator:
        with guarded():
            return self.job(sql).result()

    def load(self, file: Path, table_id: str, schema: list[bigquery.SchemaField]) -> None:
        """Load a Parquet file, replacing the table's rows, so that a retry cannot double them."""
        config = bigquery.LoadJobConfig(
            source_format="PARQUET", schema=schema, write_disposition="WRITE_TRUNCATE"
        )

        def attempt() -> None:
            with file.open("rb") as content:
                self.client.load_table_from_file(content, table_id, job_config=config).result()

        with guarded():
            DEFAULT_JOB_RETRY(attempt)()

    def listed(self, table_id: str, columns: Collection[str]) -> list[Row]:
        """A table's rows, by a call that is no job; no rows if it does not exist."""
        if not (table := self.table(table_id)):
            return []
        with guarded():
            return [tuple(row[name] for name in columns) for row in self.client.list_rows(table)]

    def batches(self, table_id: str) -> Iterator[Any]:
        """A table as Arrow batches; at least one, so that an empty table has its columns."""
        with guarded():
            table = self.client.get_table(table_id)
            if self.settings.endpoint or not table.num_rows:
                yield from _whole(self.client.list_rows(table))
                return
            from google.cloud.bigquery_storage import BigQueryReadClient

            yield from self.client.list_rows(table).to_arrow_iterable(BigQueryReadClient())


def _whole(rows: RowIterator) -> list[Any]:
    import pyarrow

    table = rows.to_arrow(create_bqstorage_client=False)
    return table.to_batches() or [pyarrow.RecordBatch.from_pylist([], table.schema)]
