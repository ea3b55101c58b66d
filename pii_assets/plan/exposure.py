"""The columns that hold more than their readers could see before."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import get_args

from pii_assets.modelling.facts import READABLE, ColumnFacts
from pii_assets.plan.changes import Change, Exposure, code
from pii_assets.plan.holdings import BY_HAND, Holding, holdings_of, is_covered
from pii_assets.plan.shape import Shape
from pii_assets.project.bigquery_settings import Environment
from pii_assets.schema.field import AUDIT_COLUMNS
from pii_assets.schema.masks import MASKS
from pii_assets.warehouse.tables import EXPORT, MARTS, POOL, TableId


class _Seen:
    """What the readers of some tables can see, before and after."""

    def __init__(self, before: Shape, after: Shape, tables: list[TableId], env: str | None) -> None:
        self._after = set(_held(after, tables, env))
        self.before: dict[tuple[str, str], set[Holding]] = defaultdict(set)
        for holding in _held(before, tables, env):
            self.before[holding.value].add(holding)

    def new(self, holdings: Iterable[Holding]) -> list[Holding]:
        """Those that show more than was seen before, the weakest first."""
        new = (h for h in holdings if not is_covered(h, self.before[h.value], self._after))
        return sorted(new, key=lambda h: (-MASKS[h.mask].reveals, h))

    def is_kept(self, holding: Holding) -> bool:
        return holding in self._after


def _held(shape: Shape, tables: list[TableId], env: str | None) -> Iterator[Holding]:
    for table in tables:
        for column in shape.columns(table).values():
            yield from holdings_of(shape, table, column, env or shape.env)


def exposed_columns(before: Shape, after: Shape) -> Iterator[Change]:
    """The columns that show more than their readers could see before.

    The datapool's readers see all its tables. Each mart and export has readers of its own.
    """
    pool = [table for table in {*before.tables, *after.tables} if table.layer == POOL]
    seen = _Seen(before, after, pool, None)
    others = [env for env in get_args(Environment) if env != after.env]
    seen_in = {after.env: seen} | {env: _Seen(before, after, pool, env) for env in others}
    for table in after.tables:
        if table.layer == POOL:
            yield from _in_the_datapool(after, table, seen_in)
        elif table.layer in (MARTS, EXPORT):
            yield from _beyond_the_datapool(before, after, table, seen)


def _in_the_datapool(after: Shape, table: TableId, seen_in: dict[str, _Seen]) -> Iterator[Change]:
    """A table's new exposures. Each is reported where it enters, not in each model after it."""
    for column in after.columns(table).values():
        for env, seen in seen_in.items():
            holdings = holdings_of(after, table, column, env)
            if new := seen.new(h for h in holdings if _enters_at(h, table, column)):
                kind, message = _what_is_new(new, seen, column)
                yield Change(
                    kind=kind,
                    subject=str(table),
                    column=column.name,
                    message=message if env == after.env else f"in {env}, {message}",
                    reaches=after.reached(table, column),
                )
                # A mask that follows the environment may be weaker still in the next.
                if column.name not in after.terms(table).by_environment:
                    break


def _enters_at(holding: Holding, table: TableId, column: ColumnFacts) -> bool:
    if holding.mask == BY_HAND:
        return bool(json.loads(holding.rule)["model"] == table.name)
    return bool(column.field) and not column.is_expression


def _what_is_new(new: list[Holding], seen: _Seen, column: ColumnFacts) -> tuple[Exposure, str]:
    holding = new[0]
    if holding.mask == BY_HAND:
        raw = sorted({f"{each.entity}.{each.path}" for each in new})
        return "reads_raw", f"made by the model's own SQL from the raw {code(*raw)}"
    old = sorted(seen.before[holding.value])
    masks = " and ".join(dict.fromkeys(h.mask for h in old if h.mask != BY_HAND))
    was = f"was {masks}" if masks else "was not published"
    if holding.path != column.field:
        was = f"the source's {code(holding.path)}, which {was}"
    if holding.mask == READABLE:
        return "readable", f"becomes readable ({was})"
    if holding.mask in (h.mask for h in old):
        words = json.loads(holding.rule).get("keep")
        return "weaker_mask", f"SCRUB keeps {code(*words)}" if words else "gets finer tiers"
    if not masks:
        return "weaker_mask", f"is published as {holding.mask} ({was})"
    if all(map(seen.is_kept, old)):
        return "weaker_mask", f"adds the mask {holding.mask} to {masks}"
    return "weaker_mask", f"gets the weaker mask {holding.mask} ({was})"


def _beyond_the_datapool(
    before: Shape, after: Shape, table: TableId, pool: _Seen
) -> Iterator[Change]:
    seen, old = _Seen(before, after, [table], None), before.columns(table)
    gone = (column for name, column in old.items() if name not in after.columns(table))
    replaced = {h.value for c in gone for h in holdings_of(before, table, c, before.env)}
    for name, column in after.columns(table).items():
        holdings = holdings_of(after, table, column, after.env)
        new = seen.new(holdings)
        if old and new and new == pool.new(new):
            continue  # reported in the datapool, from where it reaches this table
        is_added = name not in old and name not in ("ingest_date", *AUDIT_COLUMNS)
        is_added &= replaced.isdisjoint(holding.value for holding in holdings)
        if new or (is_added and table.layer == EXPORT):
            values = code(*sorted({f"{h.entity}.{h.path}" for h in new}))
            verb = "exported" if table.layer == EXPORT else "shown in a mart"
            yield Change(
                kind="exported" if table.layer == EXPORT else "in_mart",
                subject=str(table),
                column=column.name,
                message=f"shows more of {values}" if name in old else f"newly {verb}",
                reaches=after.reached(table, column),
            )
