"""Audit a blocked day's published rows for the fault that blocked its new ones.

They may have passed before their people's file came, before a link was declared, or before an
upgrade.
"""

import logging

from pii_assets.gate.masked_rows import leaks_in
from pii_assets.gate.unlinked_keys import links_check
from pii_assets.ledger.entries import Entry, Evidence
from pii_assets.ledger.ledger import Ledger
from pii_assets.lifecycle.quarantine import quarantine
from pii_assets.lifecycle.retraction import built_from, retract, whole_days
from pii_assets.modelling.graph import Graph, Table
from pii_assets.phrases import span_of
from pii_assets.planning.planner import Planner
from pii_assets.warehouse.tables import MARTS, PII, POOL, Days, TableId

MAY_SHOW_PEOPLE = "It may show single people."
log = logging.getLogger("pii_assets")


def recheck_published(planner: Planner) -> None:
    """Quarantine the published columns that leak, and take back marts that may show one person."""
    graph, ledger = planner.graph, planner.ledger
    for table in graph:
        if table.entity and table.id.layer == POOL:
            _recheck_links(graph, ledger, table)
            _quarantine_leaks(graph, ledger, table.id)
    unsafe = _unsafe_marts(graph, ledger)
    unsafe |= {t: unsafe.get(t, set()) | days for t, days in built_from(ledger, unsafe).items()}
    unsafe = {t: days - planner.frozen(t, days) for t, days in unsafe.items() if t.layer == MARTS}
    for mart, days in unsafe.items():
        if days:
            log.warning(
                "Taking back %s, %s: it may show single people.", mart, span_of(sorted(days))
            )
    retract(ledger, whole_days(unsafe), MAY_SHOW_PEOPLE)


def _blocked_but_published(ledger: Ledger, table: TableId) -> list[Entry]:
    latest = ledger.latest[table].values()
    return [e for e in latest if e.status == "blocked" and e.day in ledger.published[table]]


def _recheck_links(graph: Graph, ledger: Ledger, table: Table) -> None:
    """Block the table's newest day if it holds the keys of people that this run has loaded."""
    owners = {TableId(PII, link.owner) for link in table.possible_links}
    has_news = any(e.table in owners and e.status == "published" for e in ledger.outcomes)
    raw = ledger.published[TableId(PII, table.id.name)]
    days = [day for day, entry in ledger.published[table.id].items() if entry.rows and day in raw]
    if has_news and days and ledger.latest[table.id][max(days)].run_id != ledger.run_id:
        evidence = Evidence(checks=[links_check(ledger, graph.links, table, [max(days)])])
        if evidence.is_blocked:
            ledger.settle([Entry.of(table.id, max(days), "blocked", evidence)])


def _quarantine_leaks(graph: Graph, ledger: Ledger, table: TableId) -> None:
    for entry in _blocked_but_published(ledger, table):
        leaks = leaks_in(ledger, graph.links, table.name, table, entry.day, entry.evidence.leaks)
        if leaks:
            quarantine(ledger, table, entry.day, leaks)


def _unsafe_marts(graph: Graph, ledger: Ledger) -> Days:
    """The published days whose groups were judged without knowing whom the rows are about."""
    unlinked = [
        t.id for t in graph if t.possible_links and ledger.is_blocked_by(t.id, "people_linked")
    ]
    behind, found = graph.downstream(unlinked), Days()
    for mart in (table.id for table in graph if table.id.layer == MARTS):
        published = ledger.published[mart]
        found[mart] = set(published if mart in behind else ()) | {
            entry.day
            for entry in _blocked_but_published(ledger, mart)
            if entry.evidence.blocks("model_rules", "group_size")
            and published[entry.day].evidence.links != graph.links_behind(mart)
        }
    return {mart: days for mart, days in found.items() if days}
