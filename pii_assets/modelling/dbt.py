"""The project's dbt, run in this process and loaded only when it has work to do."""

import json
import os
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ValidationError

from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.generate import GENERATED, packaged_macros, write_dbt_project
from pii_assets.modelling.graph import Graph
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.modelling.parse_errors import naming_the_file
from pii_assets.project.folder import Project
from pii_assets.project.lock import locked
from pii_assets.warehouse import warehouse_of
from pii_assets.warehouse.base import WarehouseError

Plan = dict[str, Any]


class _ParsedModels(BaseModel):
    of_files: str
    models: list[HandWritten]


class Dbt:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.warehouse = warehouse_of(project)
        self._parsing: Future[Any] | None = None

    @cached_property
    def graph(self) -> Graph:
        macros = {name: text for name, text in packaged_macros().items() if name.endswith(".sql")}
        version = fingerprint(macros)
        return Graph(self.project, self._hand_written(version), version)

    @property
    def uses_sha512(self) -> bool:
        masks = (column.mask for table in self.graph for column in table.facts)
        texts = (*self._own_files("models").values(), *self._own_files("macros").values())
        return "SHA512" in masks or any(b"sha512" in text.lower() for text in texts)

    def _own_files(self, folder: str) -> dict[str, bytes]:
        return {
            str(path.relative_to(self.project.dbt)): path.read_bytes()
            for path in sorted((self.project.dbt / folder).rglob("*.*"))
            if path.is_file() and GENERATED not in path.relative_to(self.project.dbt).parts
        }

    def _hand_written(self, macro_version: str) -> list[HandWritten]:
        """Parsing takes seconds, so its result is kept for as long as the files stay the same."""
        files = self._own_files("models")
        if not any(name.endswith((".sql", ".py")) for name in files):
            return []
        settings = (self.project.dbt / "dbt_project.yml").read_bytes()
        context = fingerprint(settings, self._own_files("macros"))
        of_files = fingerprint(files, context, macro_version, list(self.project.entities))
        cache = self.project.state / "models.json"
        try:
            cached = _ParsedModels.model_validate_json(cache.read_bytes())
            if cached.of_files == of_files:
                return cached.models
        except (FileNotFoundError, ValidationError):
            pass
        models = [
            HandWritten.parsed(node, context)
            for node in self._nodes.values()
            if GENERATED not in node.fqn[1:-1] and not node.empty  # dbt passes over an empty file
        ]
        cache.write_text(_ParsedModels(of_files=of_files, models=models).model_dump_json(), "utf-8")
        return models

    def generate(self) -> None:
        with locked(self.project, "dbt"):
            write_dbt_project(self.project, self.warehouse)

    def start_parsing(self) -> None:
        """Loading dbt keeps one core busy for seconds, in which the others can read files."""
        if self._parsing is None:
            self._parsing = ThreadPoolExecutor(1).submit(self._parse)

    @property
    def _manifest(self) -> Any:
        self.start_parsing()
        return self._parsing and self._parsing.result()

    def _parse(self) -> Any:
        with locked(self.project, "dbt"):
            write_dbt_project(self.project, self.warehouse)
            result = self._invoke(["parse"])
        if not result.success:
            cause = naming_the_file(_one_line(result.exception), result.exception)
            hint = " For who is current, use as_of()." if "_current' which" in cause else ""
            raise PiiAssetsError(f"dbt_project cannot be parsed. {cause}{hint}")
        return result.result

    @cached_property
    def _nodes(self) -> dict[str, Any]:
        nodes = self._manifest.nodes.values()
        return {node.name: node for node in nodes if node.resource_type == "model"}

    def run(
        self,
        names: Collection[str],
        run_id: str,
        plan: Callable[[str], Plan],
        built: Callable[[str], None],
        failed: Callable[[WarehouseError, str], None],
    ) -> None:
        """Build models in dbt's order. dbt waits for `plan` before each, and `built` after it."""
        for node in self._nodes.values():
            # Whatever a model asks for, it goes through the gate.
            node.config.materialized = "candidate"
        errors: list[BaseException] = []
        unstarted = set(names)

        def on_event(event: Any) -> None:
            if event.info.name not in ("NodeStart", "NodeFinished"):
                return
            node = self._nodes[event.data.node_info.node_name]
            unstarted.discard(node.name)
            node.config.meta["pii_assets_plan"] = {"skip": True}
            if errors:
                return
            try:
                if event.info.name == "NodeStart":
                    node.config.meta["pii_assets_plan"] = plan(node.name)
                elif event.data.run_result.status == "success":
                    built(node.compiled_code)
                elif event.data.run_result.status == "error":
                    failed(self._explain(event.data.run_result.message), node.compiled_code or "")
            except BaseException as error:  # dbt would swallow it and go on
                errors.append(error)

        os.environ["PII_ASSETS_RUN_ID"] = run_id
        selection = [".".join(self._nodes[name].fqn) for name in names]
        command = ["run", "--threads", "1", "--select", *selection]
        # Ctrl-C must not reach dbt, which would close a connection under a running statement.
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(self._invoke, command, self._manifest, on_event)
            try:
                result = running.result()
            except BaseException as interruption:
                errors.append(interruption)
                raise
        if errors:
            raise errors[0]
        if isinstance(result.exception, Exception):
            raise self._explain(str(result.exception))
        if result.exception:
            raise result.exception
        if unstarted == set(names):
            raise PiiAssetsError(f"dbt does not run {min(names)}. See `dbt ls` for why.")

    def _explain(self, message: str) -> WarehouseError:
        if message.startswith("Compilation Error"):
            return WarehouseError(_one_line(message))
        return self.warehouse.explain(message.partition("\n")[2] or message)

    def _invoke(
        self,
        command: list[str],
        manifest: Any = None,
        on_event: Callable[[Any], None] | None = None,
    ) -> Any:
        from dbt.cli.main import dbtRunner

        options = [
            *("--project-dir", str(self.project.dbt), "--profiles-dir", str(self.project.dbt)),
            *("--target", self.project.env, "--vars", json.dumps(self.warehouse.variables)),
            *("--target-path", f"target/{self.project.env}"),
            # dbt would log the database's errors, which quote values.
            *("--log-level", "none", "--log-level-file", "none"),
            *("--no-send-anonymous-usage-stats", "--no-version-check", "--no-use-colors"),
            *("--no-write-json", "--no-populate-cache"),
        ]
        return dbtRunner(manifest, [on_event] if on_event else []).invoke([*command, *options])


def _one_line(error: object) -> str:
    lines = [line.strip() for line in str(error).splitlines()]
    return " ".join(line for line in lines if line and not line.startswith(">"))
