"""Put the page together."""

import re
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from pii_assets.gate.checks import DESCRIPTIONS, checks_of
from pii_assets.phrases import counted
from pii_assets.planning.planner import Planner
from pii_assets.redaction import redact
from pii_assets.report.days import FATES
from pii_assets.report.erasures import receipts_with_lifts
from pii_assets.report.holdings import PLACES, location_of, readers_of, sources_of
from pii_assets.report.incidents import incidents
from pii_assets.report.inventory import exceptions, singling_out, stored_fields
from pii_assets.report.verdict import Verdict
from pii_assets.report.words import kind_words, kinds_words, spans
from pii_assets.schema.masks import MASKS
from pii_assets.warehouse.tables import OPEN_LAYERS, TableId

MOST_LISTED = 100
"""Of blocks, and of queries. Leaks, receipts and access requests are all shown."""


def write_report(planner: Planner, verdict: Verdict | None = None) -> Path:
    path = planner.graph.project.output / "report.html"
    path.write_text(_render(planner, verdict or Verdict(planner)), encoding="utf-8")
    return path


def _render(planner: Planner, verdict: Verdict) -> str:
    graph, ledger, holdings = planner.graph, planner.ledger, verdict.holdings
    shown = (table for table in holdings.of if table.layer in OPEN_LAYERS)
    used = {column.mask for table in shown for column in ledger.tables[table].columns}
    return (
        _jinja()
        .get_template("page.html.j2")
        .render(
            project=graph.project,
            graph=graph,
            now=datetime.now(UTC),
            verdict=verdict,
            holdings=holdings,
            days=verdict.fates,
            location_of=partial(location_of, graph.project),
            readers_of=partial(readers_of, graph.project),
            sources_of=partial(sources_of, planner),
            fields=stored_fields(ledger, holdings),
            masks=[mask for name, mask in MASKS.items() if name in used or name == "DROP"],
            singling_out=list(singling_out(ledger, holdings)),
            exceptions=list(exceptions(graph, ledger, holdings)),
            incidents=incidents(graph, ledger),
            checks=DESCRIPTIONS | {c.name: c.description for t in graph for c in checks_of(t)},
            receipts=receipts_with_lifts(ledger),
            uses=ledger.uses.newest_first(),
            expired=ledger.expired,
        )
    )


def _jinja() -> jinja2.Environment:
    jinja = jinja2.Environment(
        loader=jinja2.PackageLoader("pii_assets.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals.update(places=PLACES, fates=FATES, most_listed=MOST_LISTED, TableId=TableId)
    jinja.filters.update(
        counted=counted,
        redact=redact,
        kind_words=kind_words,
        kinds_words=kinds_words,
        spans=lambda days: _dated(spans(days)),
        placed=_placed,
        code=_code,
        prose=_prose,
        number="{:,}".format,
        moment=_moment,
    )
    return jinja


def _code(name: object) -> Markup:
    """A name that may wrap between its words, and is never cut."""
    text = str(escape(str(name)))
    for joint in "_./":
        text = text.replace(joint, f"{joint}<wbr>")
    return Markup(f"<code>{text}</code>")


def _placed(name: TableId | str) -> Markup:
    """A table's name, and its place as the page calls it."""
    table = TableId.named(str(name))
    return Markup('{} <span class="soft">{}</span>').format(
        _code(table.name), f"({PLACES[table.layer][0].lower()})"
    )


def _dated(text: str) -> Markup:
    """Keep each date on one line."""
    return Markup(re.sub(r"\d{4}-\d\d-\d\d", r"<time>\g<0></time>", str(escape(text))))


def _prose(text: str) -> Markup:
    """A sentence in which backticks mark the names."""
    return Markup().join(
        _code(part) if n % 2 else _dated(part) for n, part in enumerate(text.split("`"))
    )


def _moment(at: int | datetime) -> Markup:
    """A time for the page, from a datetime or from the ledger's microseconds."""
    moment = datetime.fromtimestamp(at / 1e6, UTC) if isinstance(at, int) else at
    return _dated(f"{moment:%F %T}")
