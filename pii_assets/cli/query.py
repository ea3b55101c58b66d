"""`pii-assets query`."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable
from datetime import date, time
from decimal import Decimal

from pii_assets.cli.output import print_table, show_progress
from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.ledger.uses import Use, Uses, checked_reference
from pii_assets.project.folder import Project
from pii_assets.warehouse import warehouse_of
from pii_assets.warehouse.base import Row, WarehouseError
from pii_assets.warehouse.tables import LAYERS, OPEN_LAYERS, RESTRICTED_LAYERS


def query(sql: str, output: str, pii: bool, reference: str) -> None:
    show_progress()
    project = Project.at(".")
    use = Use(command="query --pii", reference=checked_reference(reference)) if pii else None
    with warehouse_of(project).opened(layers=LAYERS if pii else OPEN_LAYERS) as warehouse:
        if use:
            Uses(warehouse).record_as_reader(use)
        try:
            names, rows = warehouse.user_query(sql)
        except WarehouseError as error:
            raise _explained(error, sql, pii) from None
    if output == "json":
        _print_json(names, rows)
    elif output == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerows([names])
        writer.writerows([None if value is None else _text(value) for value in row] for row in rows)
    else:
        print_table(names, ([v if type(v) in (int, float) else _text(v) for v in r] for r in rows))


def _explained(error: WarehouseError, sql: str, pii: bool) -> PiiAssetsError:
    if not pii and (layer := re.search(rf"\b({'|'.join(RESTRICTED_LAYERS)})\b", sql.lower())):
        return UsageError(f"{layer[0]} holds raw PII. If you may see it, add --pii.")
    if error.caused_by_data:
        return error
    hint = " `pii-assets status` lists the tables." if "not exist" in str(error) else ""
    return UsageError(f"{error}{hint}")


def _text(value: object) -> str:
    if isinstance(value, Decimal):
        digits = f"{value:f}"
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    if isinstance(value, list | dict | bool):
        return _json(value)
    return "NULL" if value is None else str(value)


def _json(value: object) -> str:
    """A value as JSON, written by hand since `json` would round an exact decimal."""
    if isinstance(value, Decimal):
        return _text(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json(str(k))}: {_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_json, value)) + "]"
    if isinstance(value, date | time):
        value = value.isoformat()
    if isinstance(value, float) and not math.isfinite(value):
        value = str(value)
    return json.dumps(value, default=str, ensure_ascii=False)


def _print_json(names: list[str], rows: Iterable[Row]) -> None:
    if len(set(names)) < len(names):
        raise UsageError("Two columns have one name, which JSON cannot hold. Rename one with `as`.")
    print("[" + ",\n ".join(_json(dict(zip(names, row, strict=True))) for row in rows) + "]")
