"""Give SCRUB's SQL what it needs: the learned tables, and the raw values of each row's owners."""

from collections.abc import Sequence
from datetime import date
from itertools import count
from typing import Any

from pii_assets.gate.owners import Owners
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Graph
from pii_assets.schema.scrubbing import identifier_fields, is_free_text, name_fields, words_to_keep
from pii_assets.subjects.links import Links
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import PII, Column
from pii_assets.words import FILES


def scrub_plan(ledger: Ledger, links: Links, name: str, days: Sequence[date]) -> dict[str, Any]:
    """The part of a model's plan that SCRUB reads: the word tables, and joins to the owners."""
    warehouse, text = ledger.warehouse, ledger.warehouse.sql["text"]
    names = (f"_owner_{number}" for number in count())
    joins, kinds = [], dict[str, str]()
    for chain in links.chains(name) if days else ():
        owners = Owners(ledger, links, chain, looks_back=True)
        owner, stored = owners.last.entity, {column.name for column in owners.last.columns}
        fields = dict.fromkeys(name_fields(owner), "NAME") | identifier_fields(owner)
        columns = {next(names): field for field in fields if field in stored}
        if not (columns and owners.is_stored):
            continue
        kinds |= {column: fields[field] for column, field in columns.items()}
        keys = {next(names): pair for pair in owners.keys(is_masked=False)}
        items = [f"{text(theirs)} as {key}" for key, (_, theirs) in keys.items()]
        items += [
            f"{_merged(text(warehouse.quoted(field)), fields[field])} as {column}"
            for column, field in columns.items()
        ]
        rows = f"select {', '.join(items)} from {owners.rows(days)} group by {', '.join(keys)}"
        same = " and ".join(f"{text(own)} = {key}" for key, (own, _) in keys.items())
        joins.append(f"left join ({warehouse.with_safe_aliases(rows)}) on {same}")
    return {
        "learned": _learned(warehouse),
        "owner_joins": " ".join(joins),
        "owner_names": [column for column, kind in kinds.items() if kind == "NAME"],
        "owner_identifiers": {column: kind for column, kind in kinds.items() if kind != "NAME"},
    }


def finish_scrubbing(
    graph: Graph, warehouse: Warehouse, candidate: str, facts: Sequence[ColumnFacts]
) -> None:
    """Hide the names and addresses in a hand-written model's free text, by the word tables.

    `mask_scrub` cannot: it is an expression, and on BigQuery an expression cannot join a table.
    """
    for column in (column for column in facts if Column(column.name, column.type).family == "text"):
        raw = [
            (graph.entities[name], field) for layer, name, field in column.origins if layer == PII
        ]
        texts = [entity.field(field) for entity, field in raw if is_free_text(entity, field)]
        if texts:
            name = warehouse.quoted(column.name)
            cells = f"select distinct {name} as cell from {candidate}"
            keep = [word for field in texts for word in words_to_keep(field)]
            changed = warehouse.macros.scrubbed_cells(cells, _learned(warehouse), keep)
            warehouse.execute(
                f"update {candidate} as own set {name} = changed.scrubbed "
                f"from ({changed}) as changed where own.{name} = changed.cell"
            )


def _learned(warehouse: Warehouse) -> dict[str, str]:
    names = ("words", "endings", "weights")
    with warehouse.together() as pool:
        relations = pool.map(warehouse.local_file, [FILES[name] for name in names])
        return dict(zip(names, relations, strict=True))


def _merged(text: str, kind: str) -> str:
    """SQL that joins all of an owner's values. The macro reads only one phone number or date."""
    return f"max({text})" if kind in ("PHONE", "DOB") else f"string_agg(distinct {text}, ',')"
