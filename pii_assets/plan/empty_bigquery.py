"""BigQuery's tables as lists of columns. sqlglot binds the SQL, and nothing is connected to."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self

import sqlglot
from sqlglot import exp
from sqlglot.errors import OptimizeError, SqlglotError
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify
from sqlglot.schema import MappingSchema

from pii_assets.project.folder import Project
from pii_assets.warehouse.base import Row, WarehouseError
from pii_assets.warehouse.bigquery.warehouse import BigQueryWarehouse
from pii_assets.warehouse.tables import LAYERS, Column, TableId


class EmptyBigQuery(BigQueryWarehouse):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._tables: dict[tuple[str, ...], list[Column]] = {}

    @contextmanager
    def opened(self, *, write: bool = False, layers: Collection[str] = LAYERS) -> Iterator[Self]:
        yield self

    def dbt_target(self) -> dict[str, Any]:
        """dbt only compiles, which needs no connection. No port has the number 0."""
        nowhere = {"method": "oauth-secrets", "token": "none", "api_endpoint": "http://localhost:0"}
        return super().dbt_target() | nowhere

    def columns(self, table: TableId) -> list[Column]:
        return self._tables.get((*self.location(table.layer), table.name), [])

    def create(self, table: TableId, columns: Sequence[Column]) -> None:
        self._tables[(*self.location(table.layer), table.name)] = list(columns)

    def drop(self, table: TableId, kind: str = "table") -> None:
        self._tables.pop((*self.location(table.layer), table.name), None)

    def execute(self, sql: str) -> None:
        """Bind a select, or the `create ... as` of one."""
        try:
            tree: Any = sqlglot.parse_one(sql, dialect=self.dialect)
            if isinstance(tree, exp.Create):
                name = tuple(part.name for part in tree.this.parts)
                self._tables[name] = self._bound(tree.expression)
            else:
                self._bound(tree)
        except OptimizeError as error:
            raise WarehouseError(f"Binder error: {str(error).partition(' Line: ')[0]}") from None
        except SqlglotError:
            raise WarehouseError("Parser error: the SQL cannot be parsed.") from None

    def _bound(self, query: Any) -> list[Column]:
        schema = MappingSchema(dialect=self.dialect)
        names = [column.name for columns in self._tables.values() for column in columns]
        names += [alias.alias for alias in query.find_all(exp.Alias)]
        as_written = {name.lower(): name for name in names}
        for (project, dataset, name), columns in self._tables.items():
            types = {self.quoted(column.name): column.type or "unknown" for column in columns}
            schema.add_table(exp.table_(name, dataset, project, quoted=True), types)
        query = qualify(query, dialect=self.dialect, schema=schema)
        items = annotate_types(query, schema=schema, dialect=self.dialect).selects
        return [Column(as_written.get(i.output_name, i.output_name), _type_of(i)) for i in items]

    def rows(self, sql: str) -> list[Row]:
        return []

    def all_rows(self, table: TableId, columns: Collection[str]) -> list[Row]:
        return []

    def transaction(self, statements: Sequence[str]) -> None:
        """The ledger's documents stay in memory."""

    def stage_rows(self, types: Mapping[str, str], rows: Iterable[Sequence[object]]) -> str:
        return ""


def _type_of(item: Any) -> str:
    return "" if not item.type or item.type.is_type("unknown") else str(item.type.sql("bigquery"))
