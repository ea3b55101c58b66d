"""What a hand-written model's columns hold, by its SQL and the columns of its inputs."""

from collections.abc import Sequence
from typing import Any

from pii_assets.gate.inheritance import inherited_facts
from pii_assets.gate.lineage import Lineage
from pii_assets.gate.sql_tree import is_faking
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.publish.model_columns import ModelColumns
from pii_assets.warehouse.tables import PII, TableId


def input_facts(ledger: Ledger, source: TableId, query: Any) -> list[ColumnFacts]:
    """The stored facts of each column of one of the query's inputs."""
    stored = {column.name: column for column in ledger.tables[source].columns}
    names = [column.name for column in ledger.warehouse.columns(source)]
    facts = (stored.get(name) or ColumnFacts(name=name) for name in names)
    known: dict[str, Any] = {}
    if source.layer == PII and any(map(is_faking, query.walk())):
        known["has_fakes"] = True
    return [c.model_copy(update=known | {"inputs": [(*source, c.name)]}) for c in facts]


def output_facts(
    model: HandWritten, columns: ModelColumns, lineage: Lineage, lookups: Sequence[int], env: str
) -> list[ColumnFacts]:
    """The facts of each published column. `lookups` are the positions of inputs about nobody."""
    with_keys, facts = lineage.with_lookup_keys(lookups), []
    for column in columns.published:
        is_own = column.name not in columns.added
        fact = inherited_facts(column, lineage.sources(column.name) if is_own else [], model, env)
        if is_own:
            keys = {o for key in with_keys(column.name) for o in (*key.origins, *key.looked_up_by)}
            fact.looked_up_by = sorted(keys - set(fact.origins))
        facts.append(fact)
    return facts
