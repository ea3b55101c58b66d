"""Turn the scan's findings into a check whose message says where each is, and how to fix it."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from pii_assets.gate.findings import PER_FILE, Finding
from pii_assets.gate.records import where_to_look
from pii_assets.gate.scan import leaks
from pii_assets.ledger.entries import Check
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Table
from pii_assets.modelling.spelling import is_bare
from pii_assets.phrases import counted
from pii_assets.redaction import redact, redact_path
from pii_assets.schema.entity import EntitySchema
from pii_assets.subjects.links import file_of
from pii_assets.subjects.shifts import shifted_fields
from pii_assets.warehouse.tables import PII

SCAN = "validate_no_pii_in_export"


def scan_check(
    ledger: Ledger,
    table: Table,
    facts: Sequence[ColumnFacts],
    findings: Sequence[Finding],
    day: date,
) -> Check:
    by_name = {column.name: column for column in facts}
    problems, allowed = [], []
    # A pattern and a known value may both tell of one leak. The one that has found most is shown.
    ranked = sorted(findings, key=lambda found: -found.cells)
    of_day = {(found.column, found.kind): found for found in ranked[::-1] if found.day == day}
    for _, found in sorted(of_day.items()):
        column = by_name.get(found.column) or ColumnFacts(name=found.column)
        cells = f"{counted(found.cells, 'cell')} of column {redact(found.column)}"
        if found.kind in column.allow:
            allowed.append(f"{found.kind} is allowed in {cells}.")
        else:
            source = f" (raw {found.copy_of})" if found.copy_of else ""
            place, look = _whereabouts(ledger, table, column, found)
            problems.append(f"{found.kind}{source} in {cells}{place}. {_fix(table, found)}{look}")
    check = Check.of(SCAN, ["\n  ".join(problems)] if problems else [], note=" ".join(allowed))
    return check.model_copy(update={"leaks": leaks(facts, findings, day)})


def _whereabouts(
    ledger: Ledger, table: Table, column: ColumnFacts, found: Finding
) -> tuple[str, str]:
    """The files and records, and the query that shows them."""
    if not (records := table.entity and found.locate and found.locate()):
        sources = sorted({entity for _, entity, _ in column.origins})
        return "", f" See {where_to_look(sources[0], found.day)}." if sources else ""
    name, by_file = table.id.name, defaultdict(list)
    files = {
        file.arrival: file.name for file in ledger.deliveries.on(name, found.day).loaded.values()
    }
    for arrival, record in (divmod(number, PER_FILE) for number in records):
        by_file[arrival].append(str(record))
    places = (
        f"{redact_path(files.get(arrival, ''))}, record{'s' * (len(of) > 1)} {', '.join(of)}"
        for arrival, of in by_file.items()
    )
    tests = " or ".join(
        f"_arrival = {arrival} and _record in ({', '.join(of)})" for arrival, of in by_file.items()
    )
    shown = f"_record, {column.field}" if is_bare(column.field) else "*"
    query = f"select {shown} from {PII}.{name} where ingest_date = '{found.day}' and ({tests})"
    first = ", first" if found.cells > len(records) else ""
    return f"{first} in {'; '.join(places)}", f' See `pii-assets query --pii "{query}"`.'


def _fix(table: Table, found: Finding) -> str:
    if table.entity and found.copy_of in _shifted(table.entity):
        return (
            f"That gives the shift away. In {file_of(table.id.name)} give the field `mask: SHIFT` "
            f"too, or accept this with `allow: {{{found.kind}: <reason>}}`."
        )
    if table.entity:
        source = "table" if table.entity.source_table else "file"
        return (
            f"Correct the {source}, or in {file_of(table.id.name)} give the field `pii_type: "
            f"{found.kind}` or, for free text, `mask: SCRUB`; if it is not personal, "
            f"`allow: {{{found.kind}: <reason>}}`."
        )
    option = f"{{'allow': {{'<column>': {{'{found.kind}': '<reason>'}}}}}}"
    allow = f"allow it with `config(meta={option})`."
    if table.model and found.is_digest:
        return (
            "A digest or an encoding with no key hides nothing from whoever can guess the value. "
            f"In {table.model.file}, use the keyed token: the datapool's column, or `mask_token`. "
            f"To accept it, {allow}"
        )
    if table.model:
        return f"In {table.model.file}, drop or mask it; if it is not personal, {allow}"
    return f"Run {next(iter(table.inputs))} again for this day."


def _shifted(entity: EntitySchema) -> list[str]:
    return [f"{entity.entity_name}.{field}" for field in shifted_fields(entity)]
