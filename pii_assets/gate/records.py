"""Count a day's kept and set-aside records, and check those counts."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date

from pii_assets.gate.findings import RECORD
from pii_assets.ledger.entries import Check, Outcome
from pii_assets.phrases import counted
from pii_assets.reading import NOT_A_RECORD
from pii_assets.schema.deletes import DELETED
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.field import SchemaField
from pii_assets.schema.records import ERASED, REPLACED, SUPERSEDED, UNREADABLE
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import PII

NOT_INVALID = (SUPERSEDED, REPLACED, ERASED, NOT_A_RECORD)
MISSING = ": missing required value"
RECORD_COUNT = f"count(distinct {RECORD})"


@dataclass
class RecordCounts:
    rows: int = 0
    kept: int = 0
    """Records; one with an array has a row per element."""
    set_aside: Counter[str] = field(default_factory=Counter)
    breaches: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Kept rows that break a rule, by rule and field."""


def fate_of(reason: str) -> str:
    """SQL for a reason less its line number, so that unreadable records count together."""
    return (
        f"case when ends_with({reason}, '{NOT_A_RECORD}') then '{NOT_A_RECORD}' "
        f"when starts_with({reason}, '{UNREADABLE}: ') then '{UNREADABLE}' else {reason} end"
    )


def count_records(
    warehouse: Warehouse, entity: EntitySchema, candidate: str
) -> dict[date, RecordCounts]:
    tests = {
        (rule, item.name): test
        for item in entity.fields
        for rule, test in _breaches(warehouse, item).items()
    }
    records = RECORD_COUNT if entity.array else "count(*)"
    measures = ", ".join(["count(*)", records, *map(warehouse.sql["count_if"], tests.values())])
    fate = fate_of("_reason")
    counts: dict[date, RecordCounts] = defaultdict(RecordCounts)
    for day, reason, rows, number, *breaches in warehouse.rows(
        f"select ingest_date, {fate} as fate, {measures} from {candidate} group by 1, 2 order by 2"
    ):
        if reason:
            counts[day].set_aside[reason] = number
        else:
            counts[day].rows, counts[day].kept = rows, number
            counts[day].breaches = +Counter(dict(zip(tests, breaches, strict=True)))
    return counts


def files_of_deletes(warehouse: Warehouse, candidate: str, day: date) -> set[int]:
    """The arrivals of the day's files that hold nothing but deletes."""
    found = warehouse.rows(
        f"select _arrival from {candidate} where {warehouse.on_days([day])} "
        f"group by 1 having {warehouse.sql['count_if'](f'not {DELETED}')} = 0"
    )
    return {arrival for (arrival,) in found}


def _breaches(warehouse: Warehouse, item: SchemaField) -> dict[str, str]:
    name = warehouse.quoted(item.name)
    tests = {}
    if item.allowed_values:
        values = [warehouse.literal(value) for value in item.allowed_values]
        if item.field_type != "STRING":
            kind = warehouse.sql["types"][item.field_type]
            values = [warehouse.sql["try_cast"](value, kind) for value in values]
        tests["allowed_values"] = (
            f"{name} is not null and not coalesce({name} in ({', '.join(values)}), false)"
        )
    if item.max_length:
        tests["max_length"] = f"length({warehouse.macros.sql_text(name)}) > {item.max_length}"
    return tests


def where_to_look(table: str, day: date) -> str:
    return f"""`pii-assets query --pii "select * from {PII}.{table} where ingest_date = '{day}'"`"""


def record_checks(entity: EntitySchema, day: date, counts: RecordCounts) -> list[Check]:
    invalid = {why: n for why, n in counts.set_aside.items() if why not in NOT_INVALID}
    rejects = where_to_look(f"{entity.entity_name}_rejects", day)
    missing = [
        f"{counted(number, 'record')} without {why.removesuffix(MISSING)} went to the rejects."
        for why, number in invalid.items()
        if why.endswith(MISSING)
    ]
    # When most values are unknown, the column is another than the one that was declared.
    breaches = [n for (rule, _), n in counts.breaches.items() if rule == "allowed_values"]
    odd: Outcome = "block" if 2 * max(breaches, default=0) > counts.rows else "warn"
    return [
        Check.of("required_fields", missing, "warn"),
        _invalid_share(entity, invalid, counts.kept, rejects),
        Check.of("allowed_values", _breach_messages(entity, day, counts, "allowed_values"), odd),
        Check.of("max_length", _breach_messages(entity, day, counts, "max_length"), "warn"),
    ]


def _invalid_share(entity: EntitySchema, invalid: dict[str, int], kept: int, rejects: str) -> Check:
    bad = sum(invalid.values())
    if not bad:
        return Check.of("invalid_share", [])
    share = bad / (bad + kept)
    reasons = "; ".join(f"{number:,} with {why}" for why, number in invalid.items())
    found = f"{bad:,} of {counted(bad + kept, 'record')} ({share:.1%}) are invalid: {reasons}."
    if share <= entity.max_invalid_share:
        return Check.of("invalid_share", [found, f"See {rejects}."], "warn")
    fix = (
        f"That is over {entity.max_invalid_share:.0%}. Deliver the file again, mend the entity, "
        f"or raise `max_invalid_share`. See {rejects}."
    )
    return Check.of("invalid_share", [found, fix])


def _breach_messages(entity: EntitySchema, day: date, counts: RecordCounts, rule: str) -> list[str]:
    found = [
        f"{name} breaks its `{rule}` in {counted(number, 'row')}."
        for (broken, name), number in counts.breaches.items()
        if broken == rule
    ]
    fix = f"Mend the source or widen the rule. See {where_to_look(entity.entity_name, day)}."
    return [*found, fix] if found else []


def snapshot_check(entity: EntitySchema, day: date, size: int, before: int) -> Check:
    lost = (before - size) / before if before else 0
    problem = (
        f"The snapshot has {counted(size, 'record')}, {lost:.0%} fewer than the {before:,} before. "
        f"Deliver the whole file; if this is right, add `may_shrink_on: [{day}]` to the entity "
        "or raise `max_shrink`."
    )
    shrank = lost > entity.max_shrink and day not in entity.may_shrink_on
    return Check.of("snapshot_size", [problem] if shrank else [])
