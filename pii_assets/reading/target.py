"""The place where one file's records go."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def literal(text: str) -> str:
    """Text as SQL. Binding a parameter instead makes DuckDB import pandas, which is slow."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


@dataclass(frozen=True)
class Target:
    db: "DuckDBPyConnection"
    table: str
    file_id: int

    @property
    def rows(self) -> str:
        """What follows `from` to see this file's rows."""
        return f"{self.table} where file_id = {self.file_id}"

    def append(self, query: str) -> int:
        """Add a query's `content` and, where it has them, `problem` and `envelope`."""
        insert = f"insert into {self.table} by name select {self.file_id} as file_id, *"
        return int(self.one(f"{insert} from ({query})")[0])

    def clear(self) -> None:
        self.db.execute(f"delete from {self.rows}")

    def one(self, query: str) -> tuple[Any, ...]:
        return self.db.execute(query).fetchall()[0]
