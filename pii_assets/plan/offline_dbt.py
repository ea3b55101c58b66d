"""dbt on a copy of the project, with a warehouse that has no rows and needs no credentials."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from pii_assets.extras import needing
from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.env_vars import called_macros
from pii_assets.modelling.generate import GENERATED
from pii_assets.plan.empty_duckdb import EmptyDuckDB
from pii_assets.project.folder import Project
from pii_assets.publish.stand_ins import stand_in
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.local import connect, guarded
from pii_assets.warehouse.tables import Column

NEEDS_WAREHOUSE = "A macro asks the warehouse."
_QUERYING = {"macro.dbt.run_query", "macro.dbt.statement"}
_PLACEHOLDER = "-- Generated from an entity.\nselect 1"


def offline_dbt(project: Project) -> "OfflineDbt":
    if project.settings.warehouse == "duckdb":
        return OfflineDbt(project, EmptyDuckDB(project))
    with needing("BigQuery", "bigquery"):
        from pii_assets.plan.empty_bigquery import EmptyBigQuery
    return _OnBigQuery(project, EmptyBigQuery(project))


class OfflineDbt(Dbt):
    def _write_files(self) -> None:
        """Less the generated models' SQL and the macros' docs, which only slow the parse."""
        super()._write_files()
        for path in self.project.dbt.glob(f"models/*/{GENERATED}/*.sql"):
            path.write_text(_PLACEHOLDER, "utf-8")
        for path in self.project.dbt.glob(f"macros/{GENERATED}/**/*.yml"):
            path.unlink()

    def reads_rows(self, name: str) -> bool:
        """Whether a macro of this model or test runs a query, whose result may shape the SQL."""
        return not _QUERYING.isdisjoint(
            called_macros(self.manifest, self._nodes[name].depends_on.macros)
        )

    @property
    def overrides(self) -> dict[str, str]:
        """The macros that dbt may call in the place of built-in ones, each with a fingerprint."""
        macros = self.manifest.macros
        built_in = {key: m for key, m in macros.items() if self._is_built_in(m)}
        names = {_base_name(macro) for macro in built_in.values()} | {"dbt_shared"}
        return {
            macro.name: fingerprint(
                [macros[k].macro_sql for k in sorted(called_macros(self.manifest, [key]))]
            )
            for key, macro in macros.items()
            if key not in built_in
            if macro.package_name == "dbt_shared"
            or (macro.package_name == "pii_assets" and _base_name(macro) in names)
        }

    def _is_built_in(self, macro: Any) -> bool:
        is_copied = Path(macro.original_file_path).parts[:2] == ("macros", GENERATED)
        return is_copied or macro.package_name in ("dbt", f"dbt_{self.warehouse.dialect}")


def _base_name(macro: Any) -> str:
    """Less the adapter, as in `duckdb__sql_dialect` and `materialization_candidate_duckdb`."""
    name: str = macro.name
    return name.rpartition("_")[0] if name.startswith("materialization_") else name.split("__")[-1]


class _OnBigQuery(OfflineDbt):
    def compile(
        self, names: Collection[str], run_id: str, *, may_query: bool = False
    ) -> dict[str, str]:
        return super().compile(names, run_id)

    def explain(self, message: str) -> WarehouseError:
        needs_one = "connection never acquired" in message
        return WarehouseError(NEEDS_WAREHOUSE) if needs_one else super().explain(message)

    def load_seeds(self, names: Collection[str], run_id: str) -> dict[str, WarehouseError]:
        errors = {}
        for name in names:
            try:
                self.warehouse.create(stand_in(name), _seed_columns(self._nodes[name]))
            except WarehouseError as error:
                errors[name] = error
        return errors


def _seed_columns(seed: Any) -> list[Column]:
    """Only the types that the seed states are known."""
    path, types = Path(seed.root_path, seed.original_file_path), seed.config.column_types
    with connect() as db, guarded():
        names = db.read_csv(str(path), header=True, sep=seed.config.delimiter).columns
    return [Column(name, types.get(name, "").upper()) for name in names]
