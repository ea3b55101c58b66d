"""Write out the hand-written pipeline for the linked tables, in the manner of `baseline/stock`."""

import shutil
from pathlib import Path
from typing import Any

import yaml

from benchmarks.contenders import BASELINE

HERE = Path(__file__).parent
TYPES = {
    "STRING": "varchar",
    "INTEGER": "bigint",
    "NUMERIC": "decimal(38, 9)",
    "FLOAT": "double",
    "DATE": "date",
    "TIMESTAMP": "timestamp",
}
MASKS = {
    "email_address": "sha256('salt' || lower(trim({})))",
    "phone": "'***' || right({}, 4)",
    "notes": r"regexp_replace({}, '[\w.+-]+@[\w-]+\.[\w.]+', '[EMAIL]', 'g')",
    ("first_name", "last_name", "ship_name", "address", "postal_code"): "repeat('*', length({}))",
}


def write_pipeline(folder: Path) -> None:
    shutil.copytree(BASELINE / "stock", folder, dirs_exist_ok=True, ignore=_models)
    shutil.copytree(HERE / "stock", folder, dirs_exist_ok=True)
    sources = []
    models = yaml.safe_load((HERE / "project/models/datapool/models.yml").read_text())["models"]
    for file in sorted((HERE / "project/entities").glob("*.yml")):
        table, fields = file.stem, yaml.safe_load(file.read_text())["fields"]
        raw, typed = f"source('datalake', '{table}_raw')", f"ref('{table}_pii')"
        sources.append(
            {"name": f"{table}_raw", "meta": {"dagster": {"asset_key": [f"{table}_raw"]}}}
        )
        _write_model(folder, f"{table}_pii", [*map(_typed, fields), "ingested_at"], raw)
        _write_model(folder, table, list(map(_masked, fields)), typed)
        columns = [{"name": field["name"], "data_tests": _tests(field)} for field in fields]
        models.append({"name": f"{table}_pii", "data_tests": _same_rows(raw)})
        models.append({"name": table, "data_tests": _same_rows(typed), "columns": columns})
    for model in models:
        for column in model.get("columns", []):
            column["data_tests"] = list(map(_on_each_day, column["data_tests"]))
    schema = {"sources": [{"name": "datalake", "schema": "main", "tables": sources}]}
    (folder / "models/schema.yml").write_text(yaml.safe_dump(schema | {"models": models}))


def _models(_: str, names: list[str]) -> list[str]:
    return [name for name in names if name == "models"]


def _write_model(folder: Path, name: str, columns: list[str], source: str) -> None:
    select = ", ".join([*columns, "ingest_date", "{{ add_audit_columns() }}"])
    sql = f"select {select} from {{{{ {source} }}}} where {{{{ in_window() }}}}"
    (folder / f"models/{name}.sql").write_text(sql)


def _typed(field: dict[str, Any]) -> str:
    name = field["name"]
    return f"json_extract_string(content, '$.{name}')::{TYPES[field['field_type']]} as {name}"


def _masked(field: dict[str, Any]) -> str:
    name = field["name"]
    mask = next((sql for ending, sql in MASKS.items() if name.endswith(ending)), "{}")
    return f"{mask.format(name)} as {name}"


def _tests(field: dict[str, Any]) -> list[Any]:
    return [*field.get("data_tests", []), *["no_pii"] * (field["field_type"] == "STRING")]


def _on_each_day(test: Any) -> Any:
    """A key comes again each day, so `unique` has to count it with its day."""
    return "unique_each_day" if test == "unique" else test


def _same_rows(other: str) -> list[Any]:
    return [{"same_row_count": {"arguments": {"other": other}}}]
