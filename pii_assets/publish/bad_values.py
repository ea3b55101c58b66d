"""Find the input column on whose value a model has failed, without showing that value."""

import shlex
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any

from sqlglot import exp

from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Table
from pii_assets.modelling.spelling import is_bare
from pii_assets.planning.input_days import InputDays
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.tables import PII, TableId

MOST_PROBES = 30


def where_it_failed(
    ledger: Ledger, table: Table, query: Any, day: date, error: WarehouseError
) -> Iterator[str]:
    """Yield hints on which column made the query fail, with a command that shows the values.

    Each cast and function of one column is run alone, until one gives the same error.
    """
    warehouse = ledger.warehouse
    days = {
        source: _on_days(InputDays(ledger, source, reach).first_day(day), day)
        for source, reach in table.inputs.items()
    }
    columns = {source: [column.name for column in warehouse.columns(source)] for source in days}
    probes = (
        (source, column, _applied_to(call, column))
        for call, names in _calls_on_one_column(query)
        for source in days
        for column in columns[source]
        if column.lower() in names
    )
    for source, column, call in islice(dict.fromkeys(probes), MOST_PROBES):
        rows = f"{warehouse.name_of(source)} where {days[source]}"
        try:
            warehouse.rows(f"select count({call.sql(warehouse.dialect)}) from {rows}")
        except WarehouseError as own:
            if str(own) == str(error):
                name, tried = (
                    node.sql(warehouse.dialect)
                    for node in (call.find(exp.Column), _null_on_error(call, warehouse.dialect))
                )
                fails = f"{days[source]} and {name} is not null and {tried} is null"
                command = _command(source, f"select distinct {name} from {source} where {fails}")
                yield f"`{call.sql(warehouse.dialect)}` fails on {source}.{column}. See {command}."
                return
    for source, on_days in days.items():
        yield f"See {_command(source, f'select * from {source} where {on_days}')}."


def _calls_on_one_column(query: Any) -> Iterator[tuple[Any, set[str]]]:
    """The calls that read one column, inner ones first, with that column's possible input names."""
    renames = [
        (alias.alias, alias.this.name)
        for alias in query.find_all(exp.Alias)
        if isinstance(alias.this, exp.Column)
    ]
    for call in reversed(list(query.find_all(exp.Func))):
        names = {column.name for column in call.find_all(exp.Column)}
        is_plain = not call.find(exp.AggFunc, exp.Query, exp.Connector, exp.Case, exp.If)
        if len(names) == 1 and is_plain:
            while earlier := {old for new, old in renames if new in names} - names:
                names |= earlier
            yield call, names


def _applied_to(call: Any, name: str) -> Any:
    column = exp.column(name, quoted=not is_bare(name))
    return call.transform(lambda node: column.copy() if isinstance(node, exp.Column) else node)


def _null_on_error(call: Any, dialect: str) -> Any:
    if isinstance(call, exp.Cast):
        return exp.TryCast(**call.copy().args)
    return (exp.SafeFunc if dialect == "bigquery" else exp.Try)(this=call.copy())


def _on_days(first: date, day: date) -> str:
    return f"ingest_date <= '{day}'" if first == date.min else f"ingest_date = '{first}'"


def _command(source: TableId, select: str) -> str:
    quoted = shlex.quote(select) if set(select) & set('"$`\\!') else f'"{select}"'
    return f"`pii-assets query {'--pii ' * (source.layer == PII)}{quoted}`"
