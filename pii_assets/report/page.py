"""Put the page together."""

from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path

import jinja2

from pii_assets.gate.checks import DESCRIPTIONS, checks_of
from pii_assets.lifecycle.retention import overdue_days
from pii_assets.lifecycle.upkeep import damage
from pii_assets.phrases import counted
from pii_assets.planning.planner import Planner
from pii_assets.redaction import redact
from pii_assets.report.days import FATES, MOST_INCIDENTS, Days, checks_that
from pii_assets.report.flow import Flow
from pii_assets.report.inventory import exceptions, pii_fields


def write_report(planner: Planner) -> Path:
    path = planner.graph.project.root / "report.html"
    path.write_text(render(planner), encoding="utf-8")
    return path


def render(planner: Planner) -> str:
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
    graph, ledger = planner.graph, planner.ledger
    receipts = [receipt for receipt in ledger.receipts.all.values() if receipt.finished_at]
    return jinja.get_template("page.html.j2").render(
        project=graph.project,
        now=datetime.now(UTC),
        flow=Flow(graph, ledger.tables),
        pii_fields=pii_fields(graph, ledger.tables),
        exceptions=list(exceptions(graph)),
        days=Days(graph, ledger, damage(ledger)),
        fates=FATES,
        most_incidents=MOST_INCIDENTS,
        descriptions=DESCRIPTIONS | {c.name: c.description for t in graph for c in checks_of(t)},
        receipts=sorted(receipts, key=attrgetter("finished_at"), reverse=True),
        outstanding=ledger.receipts.outstanding(ledger.erased.read()),
        links=graph.links,
        expired=ledger.expired,
        overdue=overdue_days(planner),
    )
