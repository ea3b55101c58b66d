"""Put the page together."""

from datetime import UTC, datetime
from pathlib import Path

import jinja2

from pii_assets.erasure.links import links_of
from pii_assets.erasure.receipt import outstanding, receipts
from pii_assets.erasure.register import read_register
from pii_assets.gate.checks import DESCRIPTIONS
from pii_assets.modelling.dbt import Dbt
from pii_assets.phrases import counted
from pii_assets.pipeline.retention import overdue_days
from pii_assets.pipeline.state import State, opened
from pii_assets.redaction import redact
from pii_assets.report.days import FATES, MOST_INCIDENTS, Days, checks_that
from pii_assets.report.flow import Flow
from pii_assets.report.inventory import exceptions, pii_fields


def write_report(dbt: Dbt) -> Path:
    with opened(dbt) as state:
        page = render(state)
    path = dbt.project.root / "report.html"
    path.write_text(page, encoding="utf-8")
    return path


def render(state: State) -> str:
    jinja = jinja2.Environment(
        loader=jinja2.PackageLoader("pii_assets.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters.update(
        counted=counted,
        redact=redact,
        checks_that=checks_that,
        number="{:,}".format,
        moment=lambda microseconds: f"{datetime.fromtimestamp(microseconds / 1e6, UTC):%F %R}",
    )
    project = state.project
    return jinja.get_template("page.html.j2").render(
        project=project,
        now=datetime.now(UTC),
        flow=Flow(state),
        pii_fields=pii_fields(state),
        exceptions=list(exceptions(state)),
        days=Days(state),
        fates=FATES,
        most_incidents=MOST_INCIDENTS,
        descriptions=DESCRIPTIONS,
        receipts=[receipt for receipt in receipts(state.ledger) if receipt.finished_at][::-1],
        outstanding=outstanding(state, read_register(project)),
        links=links_of(project),
        expired=state.ledger.expired,
        overdue=overdue_days(state),
    )
