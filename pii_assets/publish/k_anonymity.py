"""Blank the quasi-identifiers of an export's rows whose combination too few people share."""

from collections.abc import Sequence

from pii_assets.gate.singling_out import (
    counting_of,
    file_of_table,
    is_measured,
    summary_of,
)
from pii_assets.gate.small_groups import measured
from pii_assets.ledger.entries import Check, Counting, Entry, Evidence
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Table
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import SCRATCH, Column, TableId

K_ANONYMITY = "k_anonymity"
IS_BLANKED = "_pii_is_blanked"


class Anonymity:
    """Applies `k_anonymity` to one table's export, and measures who still stands out."""

    def __init__(self, ledger: Ledger, source: Table, columns: Sequence[Column]) -> None:
        self._warehouse = ledger.warehouse
        self._source = source
        self._names = [column.name for column in columns]
        self.k = source.options.k_anonymity
        self.blanked = TableId(SCRATCH, f"blanked_{source.dbt_name}")
        stored = ledger.tables[source.id]
        # The entity may name more columns than it did when an expired day was built.
        facts, grain = (
            [*stored.columns, *source.facts],
            source.grain if source.entity else stored.grain,
        )
        self._counting = counting_of(source, facts, grain).within(self._names)

    @property
    def refusal(self) -> Check | None:
        """A blocking check if `k_anonymity` is set but cannot be applied."""
        if not self.k or (self._counting.columns and self._counting.is_exact):
            return None
        if not self._counting.columns:
            problem = "has no column to blank. List `quasi_identifiers`."
        elif self._source.model:
            problem = "counts people, but no column identifies them. Select the person's key."
        else:
            problem = (
                "counts people, but no column identifies them. Add `belongs_to` for a field that "
                "holds their key, or `belongs_to: []` if each record is a person of its own."
            )
        return Check.of(K_ANONYMITY, [f"{file_of_table(self._source)}: `k_anonymity` {problem}"])

    def applied(self, rows: str, source: Entry, evidence: Evidence) -> tuple[str, Evidence]:
        """The day's rows as they may be exported, and the evidence with their figures."""
        warehouse, counting, day = self._warehouse, self._counting, source.day
        if not is_measured(self._source):
            return rows, evidence
        if not self.k:
            figures = source.evidence.singling_out
            if not figures or figures.counting != counting or source.evidence.emptied:
                figures = measured(warehouse, rows, counting, [day])[day]
            return rows, evidence.model_copy(update={"singling_out": figures})
        select = with_rare_rows_blanked(warehouse, rows, self._names, counting, self.k)
        warehouse.create_as(self.blanked, select)
        rows = warehouse.name_of(self.blanked)
        with warehouse.together() as pool:
            by_day = pool.submit(measured, warehouse, rows, counting, [day])
            count = pool.submit(warehouse.rows, f"select count(*) from {rows} where {IS_BLANKED}")
        figures = by_day.result()[day]
        [(figures.rows_blanked,)] = count.result()
        note = summary_of(figures)
        too_few = (
            f"{note} The day has fewer than {self.k} people, so even the blank rows are fewer."
        )
        check = Check.of(K_ANONYMITY, [too_few] * (0 < figures.people < self.k), "warn", note)
        update = {"singling_out": figures, "checks": [*evidence.checks, check]}
        return rows, evidence.model_copy(update=update)


def with_rare_rows_blanked(
    warehouse: Warehouse, rows: str, columns: Sequence[str], counting: Counting, k: int
) -> str:
    """SQL for one day's rows with rare combinations blanked, and a flag on each such row.

    If the blanked rows are of fewer than k people, the smallest other group is blanked too.
    """
    values, key = (
        [warehouse.sql["text"](warehouse.quoted(name)) for name in names]
        for names in (counting.columns, counting.person)
    )
    # As one text that is never NULL, so that it can be joined.
    group = " || chr(31) || ".join(f"coalesce({value}, chr(30))" for value in values)
    person = " || chr(31) || ".join(key) or "1"
    people = "count(distinct _person)" if counting.person else "count(*)"
    is_blank = " and ".join(f"{warehouse.quoted(name)} is null" for name in counting.columns)
    items = [
        f"if(shown._pii_group is null, null, keyed.{quoted}) as {quoted}"
        if name in counting.columns
        else f"keyed.{quoted}"
        for name in columns
        for quoted in [warehouse.quoted(name)]
    ]
    return f"""
        with keyed as (
            select *, {group} as _pii_group, {person} as _person,
                {is_blank} as _pii_is_blank
            from {rows}
        ),
        common as (
            select _pii_group, {people} as people
            from keyed where not _pii_is_blank
            group by _pii_group having {people} >= {k}
        ),
        blank as (
            select count(*) > 0 and {people} < {k} as is_too_small
            from keyed left join common on keyed._pii_group = common._pii_group
            where common._pii_group is null
        ),
        shown as (
            select _pii_group
            from (select *, row_number() over (order by people, _pii_group) as place from common)
            cross join blank
            where place > 1 or not is_too_small
        )
        select {", ".join(items)}, shown._pii_group is null and not _pii_is_blank as {IS_BLANKED}
        from keyed left join shown on keyed._pii_group = shown._pii_group
    """
