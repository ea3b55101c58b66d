"""The job that answers an access request."""

from collections.abc import Callable
from typing import Literal

import dagster as dg
from pydantic import Field

from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.lifecycle.access.command import NOBODY, WRITTEN, access, checked_request
from pii_assets.lifecycle.opening import opened
from pii_assets.modelling.dbt import Dbt
from pii_assets.orchestration.crashes import supervised
from pii_assets.orchestration.erase_job import lines_of
from pii_assets.orchestration.privacy_jobs import job_of
from pii_assets.orchestration.resources import connect, resource_keys
from pii_assets.phrases import counted

ACCESS_JOB = "access"


class AccessConfig(dg.Config):
    """Writes all that is held about the person named in a private file.

    Dagster stores this config, so the value itself never goes here, nor into a file's name.
    """

    field: str = Field("", description="What the value is, such as `email`.")
    values_file: str = Field(
        "", description="Has the one value. Its path is absolute, or below the project's folder."
    )
    out: str = Field("", description="The JSON file to write, likewise.")
    reference: str = Field("", description="The case number, which the ledger keeps.")
    shared_key: Literal["refuse", "all", "matching"] = Field(
        "refuse", description="Which records count where those found are of different people."
    )


def access_job(load: Callable[[], Dbt]) -> dg.JobDefinition:
    @dg.op(required_resource_keys=resource_keys(load().project))
    def write_answer(context: dg.OpExecutionContext, config: AccessConfig) -> None:
        dbt = load()
        with supervised(dbt.project, context.instance, context.run):
            _answer(context, dbt, config)

    return job_of(ACCESS_JOB, AccessConfig.__doc__, write_answer)


def _answer(context: dg.OpExecutionContext, dbt: Dbt, config: AccessConfig) -> None:
    if not (config.field and config.values_file and config.out):
        raise UsageError("Give `field`, `values_file`, a file with the value, and `out`.")
    lines = lines_of(dbt.project.root / config.values_file)
    choice = None if config.shared_key == "refuse" else config.shared_key
    asked = checked_request(dbt.graph, config.field, lines, choice, config.reference)
    connect(dbt, context)
    with opened(dbt, write=True, run_id=context.run_id) as planner:
        summary = access(planner, asked, dbt.project.root / config.out)
    tables = (f"{table}: {counted(rows, 'row')}" for table, rows in summary.rows.items())
    context.log.info("\n".join([*tables, *summary.notes, WRITTEN]))
    if not summary.rows:
        raise PiiAssetsError(NOBODY)
    context.log.info("Delete `values_file` now.")
