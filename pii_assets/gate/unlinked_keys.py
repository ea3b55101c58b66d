"""Block a table in which a column plainly holds people's keys, though nothing says whose."""

from collections.abc import Collection
from datetime import date

from pii_assets.ledger.entries import Check
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Table
from pii_assets.planning.input_days import InputDays
from pii_assets.subjects.key_columns import key_columns
from pii_assets.subjects.links import Link, Links, file_of
from pii_assets.warehouse.tables import PII, TableId

_DAYS_READ = 15


def links_check(ledger: Ledger, links: Links, table: Table, days: Collection[date]) -> Check:
    if not (table.possible_links and days):
        return Check.of("people_linked", [])
    warehouse, name = ledger.warehouse, table.id.name
    keys = {link.owner: link.to[0] for link in table.possible_links}
    owners = {
        o: _rows_of(ledger, links, o, days) for o, key in keys.items() if _has(ledger, o, key)
    }
    possible = [link for link in table.possible_links if _has(ledger, name, link.fields[0])]
    rows = warehouse.days_of(TableId(PII, name), days)
    found = list(key_columns(warehouse, links.entities[name], rows, possible, owners))
    if not found:
        return Check.of("people_linked", [])
    problems = [f"{c.link.fields[0]} holds keys of {c.link.owner}, by {c.evidence}." for c in found]
    linked = links.owners(name)
    yes, no = _line([*linked, *(column.link for column in found)]), _line(linked)
    fix = f"In {file_of(name)}, add `{yes}` if its records are theirs, or else `{no}`."
    return Check.of("people_linked", [*problems, fix])


def _has(ledger: Ledger, entity: str, field: str) -> bool:
    return any(column.name == field for column in ledger.tables[TableId(PII, entity)].columns)


def _rows_of(ledger: Ledger, links: Links, owner: str, days: Collection[date]) -> str:
    """SQL for the owner's rows to compare with: the relevant snapshots, or some of its days."""
    warehouse, table = ledger.warehouse, TableId(PII, owner)
    if links.entities[owner].delivery == "snapshot":
        snapshots = InputDays(ledger, table, "snapshot")
        return warehouse.days_of(table, {snapshots.first_day(day) for day in (*days, date.max)})
    rows = {day: entry.rows for day, entry in ledger.published[table].items() if entry.rows}
    nearest = sorted(rows, key=lambda day: abs(day - max(days)))
    largest = sorted(rows, key=rows.__getitem__, reverse=True)  # such as a first load of everyone
    return warehouse.days_of(table, {*days, *nearest[:_DAYS_READ], *largest[:_DAYS_READ]})


def _line(links: list[Link]) -> str:
    items = (f"{{entity: {link.owner}, fields: [{', '.join(link.fields)}]}}" for link in links)
    return f"belongs_to: [{', '.join(items)}]"
