"""What a published column holds of the source's values, and whether one holding hides another."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pii_assets.macros import macros_for
from pii_assets.modelling.facts import READABLE, ColumnFacts
from pii_assets.plan.shape import Shape
from pii_assets.schema.masks import MASKS
from pii_assets.schema.paths import folded, steps_of
from pii_assets.schema.treatment import mask_by_environment
from pii_assets.warehouse.local import connect
from pii_assets.warehouse.tables import EXPORT, PII, POOL, TableId

BY_HAND = "HAND-WRITTEN"
_NAMING_KEYS = ("column", "target", "prefix")


@dataclass(frozen=True, order=True)
class Holding:
    """One value of the source, in one form. No field's or column's name is a part of it."""

    value: tuple[str, str]
    """The entity, and the path in the one spelling by which a source is matched."""
    path: str = field(compare=False)
    mask: str
    rule: str = "{}"
    """As JSON: the tiers or other rule that shape it, or the model that masks it by hand."""

    @property
    def entity(self) -> str:
        return self.value[0]

    @property
    def is_plain(self) -> bool:
        return self.mask == READABLE and self.rule == "{}"


def holdings_of(shape: Shape, table: TableId, column: ColumnFacts, env: str) -> set[Holding]:
    """Follow a column back, model by model, to the fields that it is made from."""
    return _holdings(shape, table, column.name.lower(), env)


@lru_cache(maxsize=2**16)
def _holdings(shape: Shape, table: TableId, column_name: str, env: str) -> set[Holding]:
    column = shape.columns(table)[column_name]
    if table.layer == EXPORT:
        return holdings_of(shape, shape.inputs(table)[-1], column, env)
    if column.field:
        return set(_of_generated(shape, table, column, env))
    found: set[Holding] = set()
    # Format 1 kept only the origins.
    for layer, name, read in column.inputs or column.origins:
        source = TableId(layer, name)
        if not (other := shape.columns(source).get(read.lower())):
            continue
        if layer != PII:
            found |= holdings_of(shape, source, other, env)
        elif other.kind:
            place = json.dumps({"model": table.name, "column": column_name})
            found.update(_of_field(shape, name, other.name, BY_HAND, place))
        else:
            found.update(_of_field(shape, name, other.name, READABLE, "{}"))
    return found


def _of_generated(shape: Shape, table: TableId, column: ColumnFacts, env: str) -> Iterator[Holding]:
    if column.is_expression:
        for other in shape.read_by(table, column):
            yield from () if other.is_expression else _of_generated(shape, table, other, env)
        return
    terms = shape.terms(table)
    by_environment = column.name in terms.by_environment
    mask = mask_by_environment(env, column.risk) if by_environment else column.mask
    rule = {k: v for k, v in terms.rules.get(column.name, {}).items() if k not in _NAMING_KEYS}
    yield from _of_field(shape, table.name, column.field, mask or READABLE, json.dumps(rule))


def _of_field(shape: Shape, entity: str, name: str, mask: str, rule: str) -> Iterator[Holding]:
    for path in shape.terms(TableId(POOL, entity)).paths.get(name, [name]):
        spelling = folded(steps_of(path))
        # Where fields spell it differently, the source has a column for each.
        key = f"exactly {path}" if len(_spellings(shape, entity)[spelling]) > 1 else spelling
        yield Holding((entity, key), path, mask, rule)


@lru_cache(maxsize=2**10)
def _spellings(shape: Shape, entity: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for paths in shape.terms(TableId(POOL, entity)).paths.values():
        for spelling, path in {folded(steps_of(path)): path for path in paths}.items():
            found[spelling].add(path)
    return found


def is_covered(new: Holding, before: Collection[Holding], after: Collection[Holding]) -> bool:
    """Whether `new` shows no more of its value than one of `before`, which are of that value.

    A mask that is no weaker covers it only by giving way, since two masks show more than one.
    """
    return any(
        old.is_plain
        or (old.mask == new.mask and _shows_no_more(new.rule, old.rule))
        or (old.mask != new.mask and old not in after and _is_no_weaker(new.mask, old.mask))
        for old in before
    )


def _is_no_weaker(new: str, old: str) -> bool:
    """Whether a new mask hides at least as much. Nothing is known of a hand-written one."""
    is_ordered = BY_HAND not in (new, old) and old != READABLE
    return is_ordered and MASKS[new].reveals <= MASKS[old].reveals


def _shows_no_more(new_rule: str, old_rule: str) -> bool:
    new, old = json.loads(new_rule), json.loads(old_rule)
    if new != old and "buckets" in new and "buckets" in old:
        return not _splits_a_tier(new, old)
    return set(new.pop("keep", [])) <= set(old.pop("keep", [])) and new == old


def _splits_a_tier(new: dict[str, Any], old: dict[str, Any]) -> bool:
    """Whether two numbers that had one label get two, tried on and beside each bound."""
    macros = macros_for("duckdb")
    ranges = (each for rule in (new, old) for each in macros.bucket_ranges(rule["buckets"]))
    bounds = {float(each[end]) for each in ranges for end in ("start", "end") if each[end]}
    points = [bound + step for bound in bounds for step in (-1e-6, 0, 1e-6)]
    now, then = (macros.bucket("x", rule["buckets"], rule.get("default")) for rule in (new, old))
    with connect() as db:
        pairs = db.execute(f"select distinct {then}, {now} from unnest(?) as t(x)", [points])
        labels = [label for label, _ in pairs.fetchall()]
    return len(labels) > len(set(labels))
