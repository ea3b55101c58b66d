"""Find the stored tables and exports that no entity or model describes any more.

Only `prune` removes them, since the file may be missing only on this branch.
"""

from collections.abc import Iterable

from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph
from pii_assets.warehouse.tables import Days, TableId


def leftovers(graph: Graph, ledger: Ledger) -> Days:
    """The leftover tables, each with the days that may have rows."""
    gone = filter(graph.lacks, sorted(ledger.tables))
    return {table: days for table in gone if (days := ledger.stored_days(table))}


def leftovers_note(tables: Iterable[TableId]) -> str:
    return (
        f"No entity or model describes {', '.join(map(str, tables))} any more, so `erase`, "
        "`withdraw` and retention may miss rows there. Remove them with `pii-assets prune`."
    )
