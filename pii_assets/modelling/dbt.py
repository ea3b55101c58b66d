"""The dbt commands that a run needs."""

import os
import re
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory
from textwrap import dedent
from typing import Any

from pii_assets.errors import PiiAssetsError
from pii_assets.modelling.dbt_project import DbtProject, Plan
from pii_assets.modelling.parse_errors import one_line
from pii_assets.modelling.refusals import refusal_of_run_hooks
from pii_assets.warehouse.base import WarehouseError

WITHHELD = "A macro cannot read a key or a personal column"
"""The error that the warehouse gives to one that tries."""


class Dbt(DbtProject):
    _queries: list[tuple[str, str]]
    """The statements of the last command, each after the unique id of its node."""

    def build(self, plans: Mapping[str, Plan], run_id: str) -> dict[str, WarehouseError]:
        """Write these generated models' candidates. Returns the errors of those that failed."""
        return self._errors_of("run", plans, run_id)

    def load_seeds(self, names: Collection[str], run_id: str) -> dict[str, WarehouseError]:
        """Load these seeds into scratch storage. Returns the errors of those that failed."""
        return self._errors_of("seed", {name: {} for name in names}, run_id)

    def _errors_of(
        self, command: str, plans: Mapping[str, Plan], run_id: str
    ) -> dict[str, WarehouseError]:
        result = self.invoke([command, *self._selection(plans)], plans, run_id)
        if result.exception:
            raise self.explain(str(result.exception))
        ran = {each.node.name: each for each in result.result}
        if unstarted := plans.keys() - ran.keys():
            raise PiiAssetsError(f"dbt does not run {min(unstarted)}. See `dbt ls` for why.")
        return {name: self.explain(r.message) for name, r in ran.items() if r.status != "success"}

    def compile(
        self, names: Collection[str], run_id: str, *, may_query: bool = False
    ) -> dict[str, str]:
        """The SQL of hand-written models or tests. Compiling runs no materialization or hook."""
        # After an error, dbt returns while its worker still compiles the next model. Without a
        # worker it can always query, so only a compile that may do so goes without.
        options = ["--introspect", "--single-threaded"] if may_query else ["--no-introspect"]
        command = ["compile", *options]
        plans = {self._nodes[name].name: {"is_hand_written": True} for name in names}
        result = self.invoke([*command, *self._selection(names)], plans, run_id)
        if result.exception:
            raise self.explain(str(result.exception))
        return {name: self._nodes[name].compiled_code for name in names}

    def queries_of(self, name: str) -> list[str]:
        """What the macros of a model asked the warehouse in the last command."""
        return [sql for node, sql in self._queries if node == self._nodes[name].unique_id]

    def _note_query(self, event: Any) -> None:
        if event.info.name == "SQLQuery":
            self._queries.append((event.data.node_info.unique_id, event.data.sql))

    def test(self, names: Collection[str], run_id: str) -> dict[str, tuple[str, str]]:
        """Run these unit tests. Returns the status and the message of each."""
        result = self.invoke(
            ["test", "--resource-type", "unit_test", *self._selection(names)], {}, run_id
        )
        ran = {each.node.unique_id: (each.status, each.message) for each in result.result or ()}
        return {name: ran.get(name, ("error", str(result.exception))) for name in names}

    def _selection(self, names: Collection[str]) -> list[str]:
        # A test's name may hold letters that mean something in a selection.
        paths = (re.sub(r"[^\w.]", "?", ".".join(self._nodes[name].fqn)) for name in names)
        return ["--indirect-selection", "empty", "--select", *(f"fqn:{path}" for path in paths)]

    def invoke(self, command: list[str], plans: Mapping[str, Plan], run_id: str) -> Any:
        """Run a dbt command on the project as parsed. A node's macros get `build_plan()`."""
        manifest, folder, _ = self._parsed
        if command[0] != "compile" and (refusal := refusal_of_run_hooks(manifest)):
            raise PiiAssetsError(refusal)
        os.environ["PII_ASSETS_RUN_ID"] = run_id
        self._queries = []
        notes = [self._note_query] if "--introspect" in command else []
        self.project.transfers.mkdir(parents=True, exist_ok=True)
        # A macro may have read values into the SQL that dbt writes out, so that is not kept.
        # Ctrl-C must not reach dbt, which would close a connection under a running statement.
        has_no_values = "--no-introspect" in command  # and a late worker may still be writing
        with (
            TemporaryDirectory(
                dir=self.project.transfers, ignore_cleanup_errors=has_no_values
            ) as target,
            ThreadPoolExecutor(1) as thread,
        ):
            threads = self.warehouse.jobs_at_once if command[0] == "run" else 1
            command = [*command, "--threads", str(threads), "--target-path", target]
            result = thread.submit(self._invoke, command, folder, manifest, plans, notes).result()
        if result.exception and not isinstance(result.exception, Exception):
            raise result.exception
        return result

    def explain(self, message: str) -> WarehouseError:
        """dbt's error, less anything that the database may have quoted from a row."""
        message = dedent(message.removeprefix("Runtime Error\n"))
        if WITHHELD in message:
            return WarehouseError(
                f"{WITHHELD}, nor any of a _pii table, since what it reads becomes the text of a "
                "query. Do that in the model's SQL, or read another column."
            )
        if message.startswith("Compilation Error"):
            return WarehouseError(one_line(message))
        return self.warehouse.explain(message.partition("\n")[2] or message)
