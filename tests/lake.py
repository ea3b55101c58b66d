"""Files written to a temporary folder, and read as a run reads them."""

import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pytest
import xlsxwriter

from pii_assets.reading import (
    FileProfile,
    ReadOptions,
    UnreadableFile,
    create_records_table,
    read_file,
)


@dataclass
class Result:
    profile: FileProfile
    contents: list[Any]
    problems: list[str | None]
    envelopes: list[Any]


@dataclass
class Lake:
    db: duckdb.DuckDBPyConnection
    folder: Path

    def read(self, name: str, data: str | bytes | None = None, **options: Any) -> Result:
        path = self.folder / name
        if data is not None:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(data.encode() if isinstance(data, str) else data)
        create_records_table(self.db, "records")
        profile = read_file(self.db, path, ReadOptions(**options), "records", 7)
        rows = self.db.sql("from records order by rowid").fetchall()
        assert [row[0] for row in rows] == [7] * profile.records
        return Result(
            profile,
            [json.loads(row[1]) for row in rows],
            [row[2] for row in rows],
            [row[3] and json.loads(row[3]) for row in rows],
        )

    def refusal(self, name: str, data: str | bytes | None = None, **options: Any) -> str:
        with pytest.raises(UnreadableFile) as raised:
            self.read(name, data, **options)
        assert raised.value.__context__ is None
        assert "secret" not in str(raised.value)
        assert self.db.sql("from records").fetchall() == []
        return str(raised.value)

    def parquet(self, query: str) -> bytes:
        path = self.folder / "written.parquet"
        self.db.sql(query).write_parquet(str(path))
        return path.read_bytes()


def workbook(corner: tuple[int, int] = (0, 0), **sheets: list[list[Any]]) -> bytes:
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows, corner[0]):
                sheet.write_row(number, corner[1], row)
    return saved.getvalue()
