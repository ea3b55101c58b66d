"""Seeds: small files in the dbt project, which models read once the scan has found them clean."""

from collections.abc import Iterator, Sequence

from pii_assets.gate.names_and_addresses import names_and_addresses
from pii_assets.gate.scan import pattern_findings
from pii_assets.ingest.landing import today
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.phrases import counted
from pii_assets.publish.stand_ins import stand_in
from pii_assets.redaction import redact
from pii_assets.subjects.key_columns import named_as_person_keys
from pii_assets.subjects.links import Links
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import SEED


def seed_facts(warehouse: Warehouse, seed: HandWritten) -> list[ColumnFacts]:
    return [
        ColumnFacts(
            name=name,
            type=kind,
            allow={**seed.options.allow.get(name, {})},
            inputs=[(SEED, seed.name, name)],
        )
        for name, kind in warehouse.columns(stand_in(seed.name))
    ]


def keys_in_seed(links: Links, seed: HandWritten, facts: Sequence[ColumnFacts]) -> Iterator[str]:
    """Yield a problem for each column named like a key of people. A seed cannot be erased from."""
    names = [column.name for column in facts if "ID" not in column.allow]
    for column, owner in named_as_person_keys(links, names).items():
        yield (
            f"It reads {seed.file}, whose column {column} has the name of a key of {owner}. "
            "Nobody can be erased from a seed, so land the file as an entity with `pii-assets "
            "add`. If the column holds no people's keys, give the seed "
            f"`meta: {{allow: {{{column}: {{ID: <reason>}}}}}}`."
        )


def seed_problems(warehouse: Warehouse, seed: HandWritten) -> Iterator[str]:
    """Scan every column of a loaded seed, and yield a problem for each finding."""
    table = stand_in(seed.name)
    rows = f"(select *, date '{today()}' as _day from {warehouse.name_of(table)})"
    columns = warehouse.columns(table)
    findings = [
        *pattern_findings(warehouse, rows, columns, "_day"),
        *names_and_addresses(warehouse, rows, columns, "_day"),
    ]
    for found in findings:
        if found.kind not in seed.options.allow.get(found.column, {}):
            yield (
                f"{found.kind} in {counted(found.cells, 'cell')} of column {redact(found.column)}. "
                "A seed cannot be masked or erased, so land the file as an entity with "
                "`pii-assets add`. If it is not personal, give the seed "
                f"`meta: {{allow: {{<column>: {{{found.kind}: <reason>}}}}}}`."
            )
