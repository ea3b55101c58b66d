"""The checks and limits that a change loosens: allowances, group sizes, links and raw inputs."""

from collections.abc import Iterator

from pii_assets.gate.inheritance import RISKS
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.handwritten import MIN_GROUP_SIZE
from pii_assets.plan.changes import Change, Exposure, code
from pii_assets.plan.holdings import Holding, holdings_of, is_covered
from pii_assets.plan.shape import Shape
from pii_assets.subjects.links import Link
from pii_assets.warehouse.tables import EXPORT, OPEN_LAYERS, PII, TableId

Found = Iterator[tuple[Exposure, str]]


def loosened_safeguards(before: Shape, after: Shape) -> Iterator[Change]:
    for table in (table for table in after.tables if table.layer in (*OPEN_LAYERS, EXPORT)):
        for kind, message in _of_table(before, after, table):
            yield Change(
                kind=kind, subject=str(table), message=message, reaches=after.reached(table)
            )
        for column in after.columns(table).values():
            for kind, message in _of_column(before, after, table, column):
                yield Change(
                    kind=kind,
                    subject=str(table),
                    column=column.name,
                    message=message,
                    reaches=after.reached(table, column),
                )


def _of_table(before: Shape, after: Shape, table: TableId) -> Found:
    old, new = before.terms(table), after.terms(table)
    raw = {f"{source.name}_pii": source for source in after.inputs(table) if source.layer == PII}
    added = [name for name, source in raw.items() if source not in before.inputs(table)]
    # A filter or a test of a raw value shows in no column's lineage.
    if new.sql and added:
        yield "reads_raw", f"now reads {code(*added)}"
    elif new.sql != old.sql and raw:
        yield "reads_raw", f"reads {code(*raw)}, and its SQL or a macro has changed"
    elif new.sql != old.sql and table in after.unchecked:
        yield "safeguard", "is new or has changed, and only a run can show what it holds"
    if new.min_group_size and new.min_group_size < MIN_GROUP_SIZE and not old.min_group_size:
        yield "safeguard", f"`min_group_size` is only {new.min_group_size}"
    if table not in before.tables:
        return
    for key in ("min_group_size", "k_anonymity"):
        was, now = getattr(old, key), getattr(new, key)
        if was and (now or 0) < was:
            yield (
                "safeguard",
                f"`{key}` " + (f"falls to {now}" if now else "ends") + f" (was {was})",
            )
    if table.layer == EXPORT and after.inputs(table) != before.inputs(table):
        yield "exported", f"is now made from {code(*after.inputs(table))}, under that layer's rules"
    if new.source != old.source:
        keys = sorted({key for key, _ in new.source.items() ^ old.source.items()})
        yield "safeguard", f"may hold other records, since {code(*keys)} has changed"
    if new.belongs_to_nobody and not old.belongs_to_nobody:
        yield "safeguard", "`belongs_to: []` ends the search for people's keys in it"
    for link in old.links:
        if link.owns and link not in new.links:
            yield "safeguard", f"loses the link {shown(link)}, so erasure no longer follows it"


def _of_column(before: Shape, after: Shape, table: TableId, column: ColumnFacts) -> Found:
    was = before.columns(table)
    old = was.get(column.name.lower())
    if table.layer == EXPORT:
        has_k = before.terms(table).k_anonymity and after.terms(table).k_anonymity
        if has_k and not column.is_quasi and _was_blanked(before, after, table, column):
            yield "safeguard", "no longer blanked by `k_anonymity`"
        return
    if not (old or column.allow):
        return
    old = old or next((c for c in was.values() if column.field and c.field == column.field), None)
    inputs = (after.columns(TableId(*place[:2])).get(place[2].lower()) for place in column.inputs)
    known = {kind for other in (old, *inputs) if other for kind in other.allow}
    for kind, reason in column.allow.items():
        if kind not in known:
            yield "allowance", f"the scan now allows {kind}, because {code(reason)}"
    if old and column.field and column.risk and RISKS.index(column.risk) < RISKS.index(old.risk):
        yield "safeguard", f"counts as {column.kind}, a lower risk than {old.kind}"


def _was_blanked(before: Shape, after: Shape, export: TableId, column: ColumnFacts) -> bool:
    """Whether the export blanked this column, or a value that it holds under any name."""
    held = holdings_of(after, export, column, after.env)
    if old := before.columns(export).get(column.name.lower()):
        if old.is_quasi:
            return True
        held = held - holdings_of(before, export, old, before.env)
    if not held:
        return False
    blanked, shown_then = (_held(before, export, is_quasi=each) for each in (True, False))
    shown_now = _held(after, export, is_quasi=False)
    # A token that was always shown is not the domain that was blanked, though both are the email.
    return any(
        new in blanked
        or not is_covered(new, [h for h in shown_then if h.value == new.value], shown_now)
        for new in held
        if any(h.value == new.value for h in blanked)
    )


def _held(shape: Shape, export: TableId, *, is_quasi: bool) -> set[Holding]:
    columns = (c for c in shape.columns(export).values() if c.is_quasi == is_quasi)
    return {h for column in columns for h in holdings_of(shape, export, column, shape.env)}


def shown(link: Link) -> str:
    return f"from {code(*link.fields)} to {code(link.owner)}"
