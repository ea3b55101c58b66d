"""Count the people who are alone, or in small groups, on some columns."""

from collections.abc import Sequence
from datetime import date

from pii_assets.ledger.entries import Counting, SinglingOut
from pii_assets.warehouse.base import Warehouse

SMALL_GROUP = 5


def measured(
    warehouse: Warehouse, rows: str, counting: Counting, days: Sequence[date]
) -> dict[date, SinglingOut]:
    """Each day's figures, in one query. NULL counts as a value of its own."""
    figures = dict.fromkeys(days, SinglingOut(counting=counting))
    if counting.columns and days:
        query = _by_person if counting.person else _by_row
        for day, people, alone, rare, smallest in warehouse.rows(query(warehouse, rows, counting)):
            figures[day] = SinglingOut(
                counting=counting,
                people=people,
                alone=alone,
                in_small_groups=rare,
                smallest_group=smallest,
            )
    return figures


def _by_row(warehouse: Warehouse, rows: str, counting: Counting) -> str:
    size = f"sum({warehouse.quoted(counting.head_count)})" if counting.head_count else "count(*)"
    values = ", ".join(f"counted.{warehouse.quoted(name)}" for name in counting.columns)
    return f"""
        select ingest_date, sum(size), sum(if(size = 1, 1, 0)),
            sum(if(size < {SMALL_GROUP}, size, 0)), min(size)
        from (
            select ingest_date, coalesce({size}, 0) as size
            from (select * from {rows}) as counted
            group by ingest_date, {values}
        )
        group by 1
    """


def _by_person(warehouse: Warehouse, rows: str, counting: Counting) -> str:
    """SQL for the figures where columns identify a person, who is alone if any of their rows is.

    A group with no known person counts as one. Digests of 64 bits stand for the values, which is
    several times as quick.
    """
    digest = warehouse.macros.lake_dialect()["digest"]
    values, key = (list(map(warehouse.quoted, c)) for c in (counting.columns, counting.person))
    is_known = " and ".join(f"{name} is not null" for name in key)
    return f"""
        with members as (
            select distinct ingest_date, {digest(", ".join(values))} as _group,
                if({is_known}, {digest(", ".join(key))}, null) as _person
            from {rows}
        ),
        sizes as (select ingest_date, _group, count(_person) as known from members group by 1, 2),
        people as (
            select ingest_date, min(greatest(known, 1)) as size
            from members join sizes using (ingest_date, _group)
            where _person is not null or known = 0
            group by ingest_date, coalesce(_person, _group)
        )
        select ingest_date, count(*), sum(if(size = 1, 1, 0)),
            sum(if(size < {SMALL_GROUP}, 1, 0)), min(size)
        from people
        group by 1
    """
