"""The changes that expose nothing, but may break those who read a table."""

from collections.abc import Iterator

from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.terms import Terms
from pii_assets.plan.changes import Change, Kind, code
from pii_assets.plan.safeguards import shown
from pii_assets.plan.shape import Shape
from pii_assets.warehouse.tables import EXPORT, OPEN_LAYERS, TableId


def structural_changes(before: Shape, after: Shape) -> Iterator[Change]:
    for table in after.tables | before.tables:
        if table.layer not in (*OPEN_LAYERS, EXPORT) or table.name in after.broken:
            continue
        if table not in after.tables:
            message = "no longer built; what is stored stays until `pii-assets prune`"
            yield Change(kind="dropped", subject=str(table), message=message)
        elif table not in before.tables:
            yield Change(kind="added", subject=str(table), message="new table")
        else:
            for kind, column, message in _differences(before, after, table):
                yield Change(kind=kind, subject=str(table), column=column, message=message)


def _differences(
    before: Shape, after: Shape, table: TableId
) -> Iterator[tuple[Kind, str | None, str]]:
    was, now = before.terms(table), after.terms(table)
    for link in now.links:
        if link not in was.links and link.owns:
            yield "link", None, f"gains the link {shown(link)}"
    for key in ("min_group_size", "k_anonymity"):
        if (getattr(now, key) or 0) > (getattr(was, key) or 0):
            yield "changed", None, f"`{key}` rises to {getattr(now, key)}"
    if now.sql != was.sql:
        yield "changed", None, "its SQL, its options or a macro has changed"
    if now.export_format != was.export_format:
        yield "changed", None, f"written as {now.export_format} (was {was.export_format})"
    if table in after.unknown or table in before.unknown:
        return
    old, new = before.columns(table), after.columns(table)
    for name, column in old.items():
        if name not in new:
            yield "dropped", column.name, "dropped"
    for name, column in new.items() if table.layer != EXPORT else ():
        if not (other := old.get(name)):
            yield "added", column.name, "added"
            continue
        types = _type_of(other, was), _type_of(column, now)
        if all(types) and types[0] != types[1]:
            yield "type", column.name, f"becomes {code(types[1])} (was {code(types[0])})"
        for key in ("mask", "kind") if column.field else ():
            first, then = getattr(other, key) or "none", getattr(column, key) or "none"
            if first != then:
                yield "changed", column.name, f"its {key} becomes {then} (was {first})"
        if now.rules.get(column.name) != was.rules.get(column.name):
            yield "changed", column.name, "its rule has changed"


def _type_of(column: ColumnFacts, terms: Terms) -> str:
    has_scale = column.type == "NUMERIC" and column.field in terms.scales
    return f"NUMERIC, scale {terms.scales[column.field]}" if has_scale else column.type
