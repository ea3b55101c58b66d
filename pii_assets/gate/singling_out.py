"""The check of how many people a table's quasi-identifiers single out."""

from collections.abc import Sequence

from pii_assets.gate.small_groups import SMALL_GROUP
from pii_assets.ledger.entries import Check, Counting, Evidence, SinglingOut
from pii_assets.modelling.facts import ColumnFacts, Grain
from pii_assets.modelling.graph import Table
from pii_assets.phrases import counted
from pii_assets.schema.headings import STAFF, Heading
from pii_assets.subjects.links import file_of
from pii_assets.warehouse.tables import POOL

SINGLING_OUT = "singling_out"


def file_of_table(table: Table) -> str:
    return table.model.file if table.model else file_of(table.id.name)


def is_measured(table: Table) -> bool:
    options = table.options
    is_asked = options.quasi_identifiers or options.k_anonymity
    return table.id.layer == POOL and bool(table.about_people or is_asked)


def counting_of(table: Table, facts: Sequence[ColumnFacts], grain: Grain) -> Counting:
    """The table's quasi-identifiers, and the surest way to count its people."""
    is_exposed = table.export_format and not table.options.k_anonymity
    counting = Counting(
        columns=list(dict.fromkeys(column.name for column in facts if column.is_quasi)),
        exported_by=file_of_table(table) if is_exposed else "",
    )
    usable = [person for person in grain.people if person.columns or person.one_row_per == []]
    if usable:
        # A visit is about its patient, not its doctor.
        best = min(usable, key=lambda p: (bool(p.unproven), _are_staff(p.columns)))
        counting.person = [] if best.one_row_per == [] else best.columns
        counting.is_exact = not best.unproven
    elif table.about_people:  # in any other table, nothing leads from one record to another
        counting.head_count = next((c for person in grain.people for c in person.counts), "")
        counting.is_exact = False
    return counting


def _are_staff(columns: Sequence[str]) -> bool:
    return Heading.of((" ".join(columns),)).says(STAFF)


def summary_of(figures: SinglingOut) -> str:
    counting = figures.counting
    if not counting.columns:
        return "It has no quasi-identifiers."
    noun = "people" if counting.is_exact or counting.head_count else "records"
    note = (
        f"On {', '.join(counting.columns)}, {figures.alone:,} of {figures.people:,} {noun} "
        f"{'is' if figures.alone == 1 else 'are'} alone, and {figures.in_small_groups:,} in groups "
        f"under {SMALL_GROUP}."
    )
    if noun == "records":
        note += " No column is shown to identify a person, so more people may be alone."
    if figures.rows_blanked:
        note += f" Those columns were blanked in {counted(figures.rows_blanked, 'row')}."
    return note


def singling_out_check(figures: SinglingOut) -> Check:
    """Report the figures, with a warning if an export shows small groups unblanked."""
    note, counting = summary_of(figures), figures.counting
    warning = (
        f"{note} The export shows them. To blank rare combinations there, set "
        f"`k_anonymity: {SMALL_GROUP}` in {counting.exported_by}."
    )
    is_exposed = counting.exported_by and figures.in_small_groups
    return Check.of(SINGLING_OUT, [warning] if is_exposed else [], "warn", note)


def with_figures(evidence: Evidence, figures: SinglingOut) -> Evidence:
    others = [check for check in evidence.checks if check.name != SINGLING_OUT]
    update = {"singling_out": figures, "checks": [*others, singling_out_check(figures)]}
    return evidence.model_copy(update=update)
