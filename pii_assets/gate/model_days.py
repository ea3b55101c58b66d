"""Check that a hand-written model gives one day, and that its inputs have rows for that day."""

from datetime import date

from pii_assets.ledger.entries import Check
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph, Table


def several_days_check(file: str, dates: int) -> Check:
    problem = (
        f"{file}: a model describes one day, but its rows have {dates} ingest "
        "dates. Select `{{ ingest_day() }} as ingest_date`, and rename the other date."
    )
    return Check.of("model_rules", [problem])


def inputs_check(ledger: Ledger, graph: Graph, table: Table, file: str, day: date) -> Check:
    """Warn of a join to a table that had no file. Its NULLs would look like a result."""
    has_rows = {
        source: day in ledger.published[source]
        and bool(graph[source].model or ledger.published[source][day].files)
        for source, reach in table.inputs.items()
        if reach == "day"
    }
    problems = [
        f"{file}: {source} has no delivery for this day, so ref() gives no rows of "
        "it. To read its last version, use as_of()."
        for source, has in has_rows.items()
        if not has and any(has_rows.values())
    ]
    return Check.of("model_rules", problems, "warn")
