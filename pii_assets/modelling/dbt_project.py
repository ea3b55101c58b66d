"""The project as dbt sees it. dbt is loaded, in this process, only when it has work to do."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.data_tests import dbt_tests_in
from pii_assets.modelling.dbt_files import DbtFiles
from pii_assets.modelling.generate import packaged_macros, write_dbt_project
from pii_assets.modelling.graph import Graph
from pii_assets.modelling.graph_building import build_graph
from pii_assets.modelling.handwritten import hand_written_in
from pii_assets.modelling.parse_errors import parse_what_works
from pii_assets.modelling.parsed_models import ParsedModels
from pii_assets.modelling.project_copy import copy_for_dbt
from pii_assets.modelling.tested_tables import add_tests
from pii_assets.project.folder import Project
from pii_assets.project.lock import locked
from pii_assets.warehouse import warehouse_of
from pii_assets.warehouse.base import Warehouse
from pii_assets.words import FILES

Plan = dict[str, Any]
_OPTIONS = (
    # dbt would log the database's errors, which quote values.
    *("--log-level", "none", "--log-level-file", "none"),
    *("--no-send-anonymous-usage-stats", "--no-version-check", "--no-use-colors"),
    *("--no-write-json", "--no-populate-cache"),
)


class _Parsed(NamedTuple):
    manifest: Any
    folder: Path
    broken: dict[str, str]


@cache
def _macro_version() -> str:
    macros = {name: text for name, text in packaged_macros().items() if name.endswith(".sql")}
    return fingerprint(macros, FILES["weights"].read_bytes())


class DbtProject:
    def __init__(self, project: Project, warehouse: Warehouse | None = None) -> None:
        self.project = project
        self.warehouse = warehouse or warehouse_of(project)
        self._parsing: Future[_Parsed] | None = None

    @cached_property
    def graph(self) -> Graph:
        version = _macro_version()
        parsed = self._hand_written(version)
        graph = build_graph(self.project, parsed.models, parsed.broken, version)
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

    def _hand_written(self, macro_version: str) -> ParsedModels:
        files, context = self._files.own, self._files.context
        entities = self.project.entities
        has_tests = any(field.data_tests for each in entities.values() for field in each.fields)
        of_files = fingerprint(
            files, context, macro_version, entities if has_tests else [*entities]
        )
        parsed = ParsedModels(of_files=of_files)
        if not (files or has_tests):
            return parsed
        path = self.project.state / "models.json"
        if kept := ParsedModels.kept_in(path, of_files):
            return kept
        parsed.broken |= self._parsed.broken
        parsed.models = hand_written_in(self.manifest, context)
        parsed.tests += dbt_tests_in(self.manifest, context, self._files.singular, parsed.broken)
        settings = (self.project.dbt / "dbt_project.yml").read_text("utf-8")
        parsed.add_env_vars(self.manifest, self._nodes, settings)
        path.write_text(parsed.model_dump_json(), "utf-8")
        return parsed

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

    @contextmanager
    def parsing_meanwhile(self) -> Iterator[None]:
        """Start parsing, and at the end wait for it, whether or not it was needed."""
        self.start_parsing()
        try:
            yield
        finally:
            wait(filter(None, [self._parsing]))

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

    def _invoke(
        self,
        command: list[str],
        folder: Path,
        manifest: Any = None,
        plans: Mapping[str, Plan] | None = None,
        callbacks: Sequence[Callable[[Any], None]] = (),
    ) -> Any:
        from pii_assets.modelling.dbt_shortcuts import quick_runner

        # Parsing sees no plans, since new vars would make dbt parse every file again.
        variables = self.warehouse.variables | ({"pii_assets_plans": plans} if plans else {})
        options = [
            *("--project-dir", str(folder), "--profiles-dir", str(folder)),
            *("--target", self.project.env),
            *("--vars", yaml.dump(variables, Dumper=yaml.CSafeDumper)),
        ]
        runner = quick_runner(manifest, list(callbacks))
        return runner.invoke([*command, *options, *_OPTIONS])
