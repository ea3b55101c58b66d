"""The relations that `ref`, `as_of` and `history` return, for macros that query them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pii_assets.fingerprint import fingerprint
from pii_assets.gate.sql_tree import UnreadableSql, one_select
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.dbt import WITHHELD
from pii_assets.modelling.handwritten import MACROS, Inputs, Macro
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import PII, SCRATCH, TableId


def stand_in(name: str, macro: Macro = "ref") -> TableId:
    return TableId(SCRATCH, f"{macro}_{name}")


def stand_ins(name: str, furthest: Macro) -> dict[Macro, TableId]:
    """The stand-ins that a model may use for an input: `ref` up to the `furthest` macro."""
    return {macro: stand_in(name, macro) for macro in MACROS[: MACROS.index(furthest) + 1]}


def guarded_view(name: str) -> TableId:
    """The view that stand-ins read instead of the table. See `without_personal_values`."""
    return TableId(SCRATCH, f"guarded_{name}")


def without_personal_values(ledger: Ledger, table: TableId) -> str:
    """A select of all days, in which reading a personal column is an error.

    What a macro reads ends up in the text of a query. No raw column counts as harmless, since
    none has been scanned.
    """
    warehouse = ledger.warehouse
    facts = [] if table.layer == PII else ledger.tables[table].columns
    harmless = {"ingest_date", *(c.name for c in facts if not (c.per_person or c.is_readable))}
    items = (
        quoted if name in harmless else f"if(false, {quoted}, error('{WITHHELD}')) as {quoted}"
        for name, _ in warehouse.columns(table)
        for quoted in [warehouse.quoted(name)]
    )
    return f"select {', '.join(items)} from {warehouse.name_of(table)}"


def answers_to(warehouse: Warehouse, queries: Sequence[str], inputs: Inputs) -> Iterator[str]:
    """A fingerprint of the rows that each select of a stand-in gives. dbt keeps no results."""
    views = [warehouse.name_of(v) for item in inputs.items() for v in stand_ins(*item).values()]
    for sql in queries:
        if any(view in sql for view in views):
            with suppress(UnreadableSql):  # only a select is run a second time
                one_select(sql, warehouse.dialect)
                yield fingerprint(warehouse.rows(sql))


def create_stand_in(warehouse: Warehouse, view: TableId, select: str) -> None:
    warehouse.execute(f"create or replace view {warehouse.name_of(view)} as {select}")
