"""The project's dbt, run in this process and loaded only when it has work to do."""

import os
import re
from collections.abc import Collection, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent
from typing import Any, NamedTuple

import yaml
from pydantic import BaseModel, ValidationError

from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.data_tests import DbtTest, dbt_tests_in
from pii_assets.modelling.dbt_files import DbtFiles
from pii_assets.modelling.env_vars import (
    OWN_ENV_VARS,
    env_vars_in,
    env_vars_of,
    fingerprint_of_values,
)
from pii_assets.modelling.generate import packaged_macros, write_dbt_project
from pii_assets.modelling.graph import Graph
from pii_assets.modelling.handwritten import HandWritten, hand_written_in
from pii_assets.modelling.parse_errors import one_line, parse_what_works
from pii_assets.modelling.project_copy import copy_for_dbt
from pii_assets.modelling.refusals import refusal_of_run_hooks
from pii_assets.modelling.tested_tables import add_tests
from pii_assets.project.folder import Project
from pii_assets.project.lock import locked
from pii_assets.warehouse import warehouse_of
from pii_assets.warehouse.base import Warehouse, WarehouseError
from pii_assets.words import FILES

Plan = dict[str, Any]
WITHHELD = "A macro cannot read a key or a personal column"
"""The error that the warehouse gives to one that tries."""


class _ParsedModels(BaseModel):
    of_files: str
    env_vars: set[str] = set()
    of_env_vars: str = ""
    models: list[HandWritten] = []
    tests: list[DbtTest] = []
    broken: dict[str, str] = {}


class _Parsed(NamedTuple):
    manifest: Any
    folder: Path
    broken: dict[str, str]


class Dbt:
    def __init__(self, project: Project, warehouse: Warehouse | None = None) -> None:
        self.project = project
        self.warehouse = warehouse or warehouse_of(project)
        self._parsing: Future[_Parsed] | None = None
        self._queries: list[tuple[str, str]] = []
        """The statements of the last command, each after the unique id of its node."""

    @cached_property
    def graph(self) -> Graph:
        macros = {name: text for name, text in packaged_macros().items() if name.endswith(".sql")}
        version = fingerprint(macros, FILES["weights"].read_bytes())
        parsed = self._hand_written(version)
        graph = Graph(self.project, parsed.models, parsed.broken, version)
        add_tests(graph, parsed.tests)
        return graph

    @property
    def uses_sha512(self) -> bool:
        masks = (column.mask for table in self.graph for column in table.facts)
        texts = (*self._files.own.values(), *self._files.installed.values())
        return "SHA512" in masks or any(b"sha512" in text.lower() for text in texts)

    @cached_property
    def _files(self) -> DbtFiles:
        return DbtFiles(self.project.dbt)

    def _hand_written(self, macro_version: str) -> _ParsedModels:
        """Parsing takes seconds, so its result is kept for as long as the files stay the same."""
        files, context = self._files.own, self._files.context
        entities = self.project.entities
        has_tests = any(field.data_tests for each in entities.values() for field in each.fields)
        of_files = fingerprint(
            files, context, macro_version, entities if has_tests else [*entities]
        )
        parsed = _ParsedModels(of_files=of_files)
        if not (files or has_tests):
            return parsed
        cache = self.project.state / "models.json"
        with suppress(FileNotFoundError, ValidationError):
            cached = _ParsedModels.model_validate_json(cache.read_bytes())
            of_env_vars = fingerprint_of_values(cached.env_vars)
            if (cached.of_files, cached.of_env_vars) == (of_files, of_env_vars):
                return cached
        parsed.broken |= self._parsed.broken
        parsed.models = hand_written_in(self.manifest, context)
        parsed.tests += dbt_tests_in(self.manifest, context, self._files.singular, parsed.broken)
        self._add_env_vars(parsed)
        cache.write_text(parsed.model_dump_json(), "utf-8")
        return parsed

    def _add_env_vars(self, parsed: _ParsedModels) -> None:
        """Make each checksum depend on the environment variables that its SQL reads."""
        settings = (self.project.dbt / "dbt_project.yml").read_text("utf-8")
        parsed.env_vars = {*self.manifest.env_vars, *env_vars_in(settings)} - OWN_ENV_VARS
        for model in (*parsed.models, *parsed.tests):
            node = self._nodes.get(model.name)
            if hasattr(node, "raw_code") and (names := env_vars_of(node, self.manifest)):
                model.checksum = fingerprint(model.checksum, fingerprint_of_values(names))
                parsed.env_vars |= names
        parsed.of_env_vars = fingerprint_of_values(parsed.env_vars)

    def generate(self) -> None:
        with locked(self.project, "dbt"):
            self._write_files()

    def _write_files(self) -> None:
        copy_for_dbt(self.project, self._files.own)
        write_dbt_project(self.project, self.warehouse)

    def start_parsing(self) -> None:
        """Loading dbt keeps one core busy for seconds, in which the others can read files."""
        if self._parsing is None:
            self._parsing = ThreadPoolExecutor(1).submit(self._parse)

    @property
    def _parsed(self) -> _Parsed:
        self.start_parsing()
        assert self._parsing
        return self._parsing.result()

    def _parse(self) -> _Parsed:
        folder = self.project.dbt_build
        spare = self.project.state / f"dbt_project_{self.project.env}"
        with locked(self.project, "dbt"):
            self._write_files()
            parse = partial(self._invoke, ["parse", "--target-path", f"target/{self.project.env}"])
            return _Parsed(*parse_what_works(parse, folder, spare, self._files.own))

    @property
    def manifest(self) -> Any:
        """dbt's manifest of the files that it can parse."""
        return self._parsed.manifest

    @cached_property
    def _nodes(self) -> dict[str, Any]:
        """Models and seeds by their names, and tests by their unique ids."""
        nodes = {**self.manifest.nodes, **self.manifest.unit_tests}
        return {
            n.name if n.resource_type in ("model", "seed") else n.unique_id: n
            for n in nodes.values()
        }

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
            command = [*command, "--threads", "1", "--target-path", target]
            result = thread.submit(self._invoke, command, folder, manifest, plans).result()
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

    def _invoke(
        self,
        command: list[str],
        folder: Path,
        manifest: Any = None,
        plans: Mapping[str, Plan] | None = None,
    ) -> Any:
        from dbt.cli.main import dbtRunner

        # Parsing sees no plans, since new vars would make dbt parse every file again.
        variables = self.warehouse.variables | ({"pii_assets_plans": plans} if plans else {})
        options = [
            *("--project-dir", str(folder), "--profiles-dir", str(folder)),
            *(
                "--target",
                self.project.env,
                "--vars",
                yaml.dump(variables, Dumper=yaml.CSafeDumper),
            ),
            # dbt would log the database's errors, which quote values.
            *("--log-level", "none", "--log-level-file", "none"),
            *("--no-send-anonymous-usage-stats", "--no-version-check", "--no-use-colors"),
            *("--no-write-json", "--no-populate-cache"),
        ]
        self._queries = []
        callbacks: list[Any] = [self._note_query] if "--introspect" in command else []
        return dbtRunner(manifest, callbacks).invoke([*command, *options])
