"""Runs reach BigQuery through a Dagster resource, which a user can replace."""

from contextlib import contextmanager

import dagster as dg
import pytest

from pii_assets.warehouse.bigquery.resource import EmulatedBigQuery
from tests.instances import key, last_event, loaded
from tests.projects import MON

pytestmark = [pytest.mark.bigquery, pytest.mark.filterwarnings("ignore:Arrow output")]


class Labelling(EmulatedBigQuery):
    team: str

    @contextmanager
    def get_client(self):

        with super().get_client() as client:
            query = client.query

            def labelled(sql, config):
                config.labels = config.labels | {"team": self.team}
                return query(sql, config)

            client.query = labelled
            yield client


def test_a_replaced_resource_runs_all_but_dbts_own_queries(project, emulated, endpoint, traffic):
    connection = emulated().connection
    project.entity("notes", "n INTEGER")
    project.land("notes", MON, "n\n1\n")
    mine = Labelling(project=connection.project, endpoint=endpoint, team=dg.EnvVar("TEAM"))
    with loaded(project, {"TEAM": "crm"}, bigquery=mine) as (definitions, instance):
        tables = [key(f"{layer}/notes") for layer in ("datalake", "datapool_pii", "datapool")]
        definitions.resolve_implicit_global_asset_job_def().execute_in_process(
            instance=instance, partition_key=MON, asset_selection=tables
        )
        for job in ("write_report", "expire_old_days", "erase", "run_due_days"):
            definitions.resolve_job_def(job).execute_in_process(instance=instance)
        assert last_event(instance, "datapool/notes", MON)
    labels = [request.body["configuration"].get("labels", {}) for request in traffic.queries()]
    assert {each.get("team") for each in labels if "dbt_invocation_id" not in each} == {"crm"}
    assert {each.get("team") for each in labels if "dbt_invocation_id" in each} == {None}


def test_an_outside_table_is_an_upstream_asset(project, emulated):
    emulated()
    project.entity("orders", "n INTEGER", source_table="shop-prod.sales.orders")
    project.entity("users", "n INTEGER", connection="app", source_table='public."Users v1.2"')
    with loaded(project) as (definitions, _):
        lake = definitions.resolve_asset_graph().get
    assert lake(key("datalake/orders")).parent_keys == {key("source/shop_prod/sales/orders")}
    assert lake(key("datalake/users")).parent_keys == {key("source/app/public/Users_v1_2")}
