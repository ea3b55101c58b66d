"""The linked benchmark's job as a team would write it by hand. A range of days is one run."""

import json
import os
from pathlib import Path

import dagster as dg
import duckdb
from dagster_dbt import DbtCliResource, DbtProject, dbt_assets

WORK = Path(os.environ["STOCK_WORK"])
DAILY = dg.DailyPartitionsDefinition(start_date="2026-01-01")
BY_RANGE = {"partitions_def": DAILY, "backfill_policy": dg.BackfillPolicy.single_run()}
PROJECT = DbtProject(project_dir=Path(__file__).parent)
TABLES = sorted(folder.name for folder in (WORK / "landing").iterdir())
EXPORTED = ["customers", "sales", "receivables", "stock_levels"]


@dg.multi_asset(specs=[dg.AssetSpec(f"{table}_raw") for table in TABLES], **BY_RANGE)
def raw(context: dg.AssetExecutionContext):
    days = context.partition_keys
    with duckdb.connect(WORK / "stock.duckdb") as db:
        for table in TABLES:
            columns = (
                "content varchar, ingested_at timestamptz, ingest_date date, _source_file text"
            )
            db.execute(f"create table if not exists {table}_raw ({columns})")
            db.execute(f"delete from {table}_raw where ingest_date::varchar in ?", [days])
            for day in days:
                for file in (WORK / "landing" / table / day).glob("*.csv"):
                    db.execute(
                        f"insert into {table}_raw "
                        "select to_json(t), now(), ?, ? from read_csv(?, all_varchar = true) t",
                        [day, file.name, str(file)],
                    )


@dbt_assets(manifest=PROJECT.manifest_path, **BY_RANGE)
def models(context: dg.AssetExecutionContext, dbt: DbtCliResource):
    window = context.partition_time_window
    days = {"start": f"{window.start:%F}", "end": f"{window.end:%F}"}
    yield from dbt.cli(["build", "--vars", json.dumps(days)], context=context).stream()


@dg.asset(deps=EXPORTED, **BY_RANGE)
def exports(context: dg.AssetExecutionContext) -> None:
    with duckdb.connect(WORK / "stock.duckdb") as db:
        for table in EXPORTED:
            for day in context.partition_keys:
                db.execute(
                    f"copy (select * from {table} where ingest_date = $day) to $path",
                    {"day": day, "path": str(WORK / f"{table}-{day}.parquet")},
                )


defs = dg.Definitions(
    assets=[raw, models, exports], resources={"dbt": DbtCliResource(project_dir=PROJECT)}
)
