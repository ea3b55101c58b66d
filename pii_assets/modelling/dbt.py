"""The project's dbt, run in this process and loaded only when it has work to do."""

import json
import os
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.generate import GENERATED, packaged_macros, write_dbt_project
from pii_assets.modelling.graph import Graph
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.modelling.parse_errors import one_line, parse_what_works
from pii_assets.project.folder import Project
from pii_assets.project.lock import locked
from pii_assets.warehouse import warehouse_of
from pii_assets.warehouse.base import WarehouseError
from pii_assets.words import FILES

Plan = dict[str, Any]


class _ParsedModels(BaseModel):
    of_files: str
    models: list[HandWritten] = []
    broken: dict[str, str] = {}


class _Parsed(NamedTuple):
    manifest: Any
    folder: Path
    broken: dict[str, str]


class Dbt:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.warehouse = warehouse_of(project)
        self._parsing: Future[_Parsed] | None = None

    @cached_property
    def graph(self) -> Graph:
        macros = {name: text for name, text in packaged_macros().items() if name.endswith(".sql")}
        version = fingerprint(macros, FILES["weights"].read_bytes())
        parsed = self._hand_written(version)
        return Graph(self.project, parsed.models, parsed.broken, version)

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

    @property
    def _user_files(self) -> dict[str, bytes]:
        folders = ("models", "macros", "tests", "seeds", "snapshots", "analyses")
        return {name: text for folder in folders for name, text in self._own_files(folder).items()}

    def _hand_written(self, macro_version: str) -> _ParsedModels:
        """Parsing takes seconds, so its result is kept for as long as the files stay the same."""
        files = self._user_files
        settings = (self.project.dbt / "dbt_project.yml").read_bytes()
        context = fingerprint(settings, self._own_files("macros"))
        of_files = fingerprint(files, context, macro_version, list(self.project.entities))
        parsed = _ParsedModels(of_files=of_files)
        if not files:
            return parsed
        cache = self.project.state / "models.json"
        with suppress(FileNotFoundError, ValidationError):
            cached = _ParsedModels.model_validate_json(cache.read_bytes())
            if cached.of_files == of_files:
                return cached
        parsed.broken |= self._parsed.broken
        for node in self._nodes.values():
            if GENERATED not in node.fqn[1:-1] and not node.empty:  # dbt passes over an empty file
                try:
                    parsed.models.append(HandWritten.parsed(node, context))
                except PiiAssetsError as error:
                    parsed.broken[node.name] = f"dbt_project/{node.original_file_path}: {error}"
        cache.write_text(parsed.model_dump_json(), "utf-8")
        return parsed

    def generate(self) -> None:
        with locked(self.project, "dbt"):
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
        folder, spare = self.project.dbt, self.project.state / f"dbt_project_{self.project.env}"
        with locked(self.project, "dbt"):
            write_dbt_project(self.project, self.warehouse)
            parse = partial(self._invoke, ["parse"])
            return _Parsed(*parse_what_works(parse, folder, spare, self._user_files))

    @cached_property
    def _nodes(self) -> dict[str, Any]:
        nodes = self._parsed.manifest.nodes.values()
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
        manifest, folder, _ = self._parsed
        # Ctrl-C must not reach dbt, which would close a connection under a running statement.
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(self._invoke, command, folder, manifest, on_event)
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
            return WarehouseError(one_line(message))
        return self.warehouse.explain(message.partition("\n")[2] or message)

    def _invoke(
        self,
        command: list[str],
        folder: Path,
        manifest: Any = None,
        on_event: Callable[[Any], None] | None = None,
    ) -> Any:
        from dbt.cli.main import dbtRunner

        options = [
            *("--project-dir", str(folder), "--profiles-dir", str(folder)),
            *("--target", self.project.env, "--vars", json.dumps(self.warehouse.variables)),
            *("--target-path", f"target/{self.project.env}"),
            # dbt would log the database's errors, which quote values.
            *("--log-level", "none", "--log-level-file", "none"),
            *("--no-send-anonymous-usage-stats", "--no-version-check", "--no-use-colors"),
            *("--no-write-json", "--no-populate-cache"),
        ]
        return dbtRunner(manifest, [on_event] if on_event else []).invoke([*command, *options])
