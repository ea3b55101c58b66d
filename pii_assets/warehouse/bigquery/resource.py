"""dagster-gcp's resource, for a project whose settings name an emulator."""

from collections.abc import Iterator
from contextlib import contextmanager

from dagster_gcp import BigQueryResource
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery


class EmulatedBigQuery(BigQueryResource):
    """BigQuery at another address, which gets no credentials."""

    endpoint: str

    @contextmanager
    def get_client(self) -> Iterator[bigquery.Client]:
        options = {"api_endpoint": self.endpoint}
        nobody = AnonymousCredentials()
        yield bigquery.Client(self.project, nobody, location=self.location, client_options=options)
