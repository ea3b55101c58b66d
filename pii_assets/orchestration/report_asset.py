"""The report as an asset, whose page gives the verdict."""

from collections.abc import Callable, Iterator
from typing import Any

import dagster as dg

from pii_assets.lifecycle.opening import opened
from pii_assets.modelling.dbt import Dbt
from pii_assets.orchestration.crashes import supervised
from pii_assets.orchestration.keys import asset_key
from pii_assets.orchestration.resources import connect, resource_keys
from pii_assets.planning.planner import Planner
from pii_assets.redaction import redact
from pii_assets.report.holdings import Holdings
from pii_assets.report.inventory import exceptions, stored_fields
from pii_assets.report.page import write_report
from pii_assets.report.verdict import Verdict
from pii_assets.warehouse.tables import TableId

REPORT = TableId("privacy", "report")
REPORT_JOB = "write_report"
_ABOUT = "The page for auditors that `pii-assets report` writes, and its verdict."


def report_asset(load: Callable[[], Dbt]) -> dg.AssetsDefinition:
    project = load().project
    key = asset_key(REPORT, project.env)
    check = dg.AssetCheckSpec(
        "all_in_order", asset=key, description="No day, erasure or expiry is waiting."
    )

    @dg.asset(
        key=key,
        description=_ABOUT,
        group_name=REPORT.layer,
        kinds={"html"},
        check_specs=[check],
        required_resource_keys=resource_keys(project),
    )
    def report(context: dg.AssetExecutionContext) -> Iterator[object]:
        dbt = load()
        with supervised(dbt.project, context.instance, context.run):
            connect(dbt, context)
            with opened(dbt) as planner:
                verdict = Verdict(planner)
                path, text = write_report(planner, verdict), verdict.text
                tables = _tables(planner, verdict.holdings)
        yield dg.MaterializeResult(
            metadata={"verdict": text, **tables, "page": dg.MetadataValue.path(path)},
            check_results=[dg.AssetCheckResult(passed=not verdict.problems, description=text)],
        )

    return report


def report_job(report: dg.AssetsDefinition) -> Any:
    return dg.define_asset_job(
        REPORT_JOB, [report], description=_ABOUT, executor_def=dg.in_process_executor
    )


def _tables(planner: Planner, holdings: Holdings) -> dict[str, dg.TableMetadataValue]:
    """The report's lists of PII and of exceptions, for those who cannot reach the page."""
    fields = [
        {
            "field": f"{entity}.{field.name}",
            "kind": field.kind,
            "risk": field.risk,
            "published": ", ".join(f"{c.name} ({c.mask})" for c in field.published) or "dropped",
            "exports": ", ".join(field.exports),
        }
        for entity, of_entity in stored_fields(planner.ledger, holdings).items()
        for field in of_entity
        if field.kind
    ]
    excepted = [
        {"where": place, "what": what, "why": redact(why)}
        for place, what, why in exceptions(planner.graph, planner.ledger, holdings)
    ]
    return {
        name: dg.MetadataValue.table([dg.TableRecord(dict(row)) for row in rows])
        for name, rows in (("pii_fields", fields), ("exceptions", excepted))
        if rows
    }
