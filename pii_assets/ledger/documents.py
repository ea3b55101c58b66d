"""A small table of named JSON documents, for bookkeeping that does not belong to one day."""

from collections.abc import Mapping
from functools import cached_property
from typing import Generic, TypeVar

from pydantic import BaseModel

from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import LAKE, TableId

Document = TypeVar("Document", bound=BaseModel)
_COLUMNS = {"name": "STRING", "content": "STRING"}


class Documents(Generic[Document]):
    def __init__(self, warehouse: Warehouse, table: str, model: type[Document]) -> None:
        self._warehouse = warehouse
        self.table = TableId(LAKE, table)
        self._model = model

    @cached_property
    def all(self) -> dict[str, Document]:
        rows = sorted(self._warehouse.all_rows(self.table, _COLUMNS))
        return {name: self._model.model_validate_json(content) for name, content in rows}

    def add_without_lock(self, name: str, document: Document) -> None:
        """Add a document with a single insert, which a command that only reads can do too.

        The document appears in the query's text.
        """
        warehouse = self._warehouse
        texts = map(warehouse.literal, (name, document.model_dump_json(exclude_defaults=True)))
        row = "(select {} as name, {} as content)".format(*texts)
        warehouse.create_if_missing(self.table, _COLUMNS)
        warehouse.execute(warehouse.insertion(self.table, _COLUMNS, row))

    def save(self, documents: Mapping[str, Document | None]) -> None:
        """Store these documents in one transaction. None deletes a name."""
        warehouse = self._warehouse
        if not (new := {n: doc for n, doc in documents.items() if doc != self.all.get(n)}):
            return
        rows = [(n, doc.model_dump_json(exclude_defaults=True)) for n, doc in new.items() if doc]
        names = ", ".join(map(warehouse.literal, new))
        warehouse.create_if_missing(self.table, _COLUMNS)
        warehouse.transaction(
            [
                f"delete from {warehouse.name_of(self.table)} where name in ({names})",
                warehouse.insertion(self.table, _COLUMNS, warehouse.stage_rows(_COLUMNS, rows)),
            ]
        )
        for name, document in new.items():
            self.all.pop(name, None)
            if document:
                self.all[name] = document.model_copy(deep=True)
