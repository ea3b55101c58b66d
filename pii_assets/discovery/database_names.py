"""Which tables of a connection `add` was asked for, and the entity file of each."""

from collections.abc import Iterator, Sequence
from itertools import count

from pii_assets.discovery.field_names import snake_case
from pii_assets.errors import UsageError
from pii_assets.ingest.databases.tables import TableName
from pii_assets.project.folder import Project
from pii_assets.schema.entity import TAKEN_ENDINGS
from pii_assets.schema.files import read_yaml


def table_named(text: str, tables: Sequence[TableName]) -> TableName:
    """Find a table, ignoring case and schema. A name that is not listed may be a view's."""
    asked = TableName.parse(text)
    for spell in (str, str.lower):
        for table in tables:
            if spell(text) in (spell(str(table)), spell(table.name)) or asked == table:
                return table
    return asked


class EntityNames:
    def __init__(self, project: Project, connection: str, tables: Sequence[TableName]) -> None:
        self._connection = connection
        files = {path.stem: read_yaml(path, project.shown(path)) for path in project.entity_files}
        self.known = {
            table_named(str(keys.get("source_table")), tables): name
            for name, keys in files.items()
            if str(keys.get("connection", "")).lower() == connection
        }
        """The entity of each table that has one."""
        models = (path.stem for path in (project.dbt / "models").rglob("*.sql"))
        self._taken = {*files, *models}

    def choose(self, table: TableName, name: str) -> None:
        if self.known.get(table, name) != name:
            raise UsageError(
                f"{table} has the entity {self.known[table]} already. To change its name, use "
                "`pii-assets rename`."
            )
        if table not in self.known and name in self._taken:
            raise UsageError(
                f"An entity or model is named {name} already. Choose another `--name`."
            )
        self.known[table] = name

    def of(self, table: TableName) -> str:
        if table not in self.known:
            self.known[table] = next(n for n in self._candidates(table) if n not in self._taken)
            self._taken.add(self.known[table])
        return self.known[table]

    def _candidates(self, table: TableName) -> Iterator[str]:
        """Possible entity names. Each ends in the table's name, which says what a row is."""
        own = _ascii(table.name) or "table"
        if f"_{own}".endswith(TAKEN_ENDINGS):
            own += "_table"
        starts = ("", f"{_ascii(table.schema or '')}_", f"{_ascii(self._connection)}_")
        yield from (start + own for start in starts if (start + own)[0].isalpha())
        yield from (f"table{number}_{own}" for number in count(2))


def _ascii(name: str) -> str:
    return snake_case(name).encode("ascii", "ignore").decode().strip("_")
