"""`pii-assets doctor`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from pii_assets.cli.output import print_table, show_progress
from pii_assets.diagnosis import Diagnosis
from pii_assets.errors import PiiAssetsError
from pii_assets.ingest.dated_files import DatedFiles, all_dated_files
from pii_assets.ingest.landing import misplaced
from pii_assets.ingest.source_table import SourceTable
from pii_assets.ledger import alerts
from pii_assets.ledger.ledger import Ledger
from pii_assets.lifecycle.opening import opened
from pii_assets.lifecycle.upkeep import check_safe_to_build
from pii_assets.modelling.dbt import Dbt
from pii_assets.phrases import counted
from pii_assets.planning.planner import Planner
from pii_assets.project.dagster_home import dagster_home
from pii_assets.project.folder import Project
from pii_assets.project.key import check_key_would_last, find_key, key_file
from pii_assets.publish.keys import check_key
from pii_assets.schema.entity import EntitySchema
from pii_assets.storage import exports_of, landing_of

SHORTEST_GOOD_KEY = 32
PATIENCE_SECONDS = 2


def doctor() -> None:
    show_progress()
    project = Project.at(".")
    # Whoever has the warehouse open is a finding, not something to wait an hour for.
    impatient = project.settings.model_copy(update={"wait_seconds": PATIENCE_SECONDS})
    findings = list(_findings(Dbt(Project(project.root, impatient))))
    print_table(["check", "state", "finding"], findings)
    if failed := [finding for finding in findings if finding.state == "failed"]:
        print(f"\n{counted(len(failed), 'problem')} to mend before `pii-assets run`.")
        sys.exit(1)
    print(f"\nReady for `pii-assets run` in {project.env}, on {project.settings.warehouse}.")


def _findings(dbt: Dbt) -> Iterator[Diagnosis]:
    project = dbt.project
    basics = [
        *_tried("entities", lambda: _entities(dbt)),
        *_tried("warehouse", dbt.warehouse.diagnose),
    ]
    yield from basics
    yield from _tried("landing", lambda: _landing(project))
    for entity, files in all_dated_files(project).items():
        yield from _tried(entity, partial(_dated_files, entity, files))
    yield from _tried("exports", lambda: _exports(project))
    with suppress(PiiAssetsError):  # a wrong entity file has been named above
        for name in sorted({e.connection for e in project.entities.values() if e.connection}):
            yield from _tried(name, partial(_connection, project, name))
    yield from _tried("dagster", lambda: _dagster(project))
    yield from alerts.diagnose(project)
    yield from _tried("key", lambda: _key(project))
    if all(finding.state != "failed" for finding in basics):
        yield from _tried("warehouse", lambda: _contents(dbt))


def _tried(subject: str, look: Callable[[], Iterable[Diagnosis]]) -> Iterator[Diagnosis]:
    try:
        yield from look()
    except PiiAssetsError as error:
        yield from (Diagnosis(subject, "failed", line) for line in str(error).splitlines())


def _entities(dbt: Dbt) -> Iterator[Diagnosis]:
    for problem in dict.fromkeys(dbt.graph.broken.values()):
        yield Diagnosis("models", "failed", problem)
    if tables := list(dbt.graph):
        yield Diagnosis("entities", "ok", f"They and the models describe {len(tables)} tables.")
    else:
        yield Diagnosis("entities", "warn", "There is none. Draft one with `pii-assets add FILE`.")


def _landing(project: Project) -> Iterator[Diagnosis]:
    folder = landing_of(project)
    yield (finding := folder.diagnose("landing", write=False, holds_pii=True))
    if finding.state != "failed":
        notes = [*folder.kept_copies(), *misplaced(project)]
        yield from (Diagnosis("landing", "warn", note) for note in notes)


def _dated_files(entity: str, files: DatedFiles) -> Iterator[Diagnosis]:
    if days := [day for day, _ in files]:
        found = f"{files.shown} fits {counted(len(days), 'file')}, the last of {max(days)}."
        yield Diagnosis(entity, "ok", found)
    else:
        yield Diagnosis(entity, "warn", f"No file fits {files.shown}. Check `files`.")


def _exports(project: Project) -> Iterator[Diagnosis]:
    folder = exports_of(project)
    yield (finding := folder.diagnose("exports", write=True, holds_pii=False))
    if finding.state != "failed":
        yield from (Diagnosis("exports", "warn", note) for note in folder.kept_copies())


def _connection(project: Project, name: str) -> Iterator[Diagnosis]:
    from pii_assets.ingest.databases.diagnosis import diagnose

    return diagnose(project, name)


def _dagster(project: Project) -> Iterator[Diagnosis]:
    """Check Dagster's storage. This also points a copied or moved project at its own."""
    yield Diagnosis("dagster", "ok", f"Its storage is {project.shown(dagster_home(project))}.")
    if project.state_may_be_lost and not project.settings.first_day:
        loss = "Days with no file in landing may drop out of its partitions."
        yield Diagnosis("dagster", "warn", f"{loss} Set `first_day`.")


def _key(project: Project) -> Iterator[Diagnosis]:
    key, file = find_key(project), project.shown(key_file(project))
    fix = "Set PII_ASSETS_KEY to the output of `openssl rand -hex 32`, and keep that safe."
    if key is None:
        check_key_would_last(project)
        # A container's disk does not last, and a warehouse that does cannot do without its key.
        is_local = project.settings.warehouse == "duckdb"
        message = f"None is set, so the first run makes one in {file}. To choose it: {fix}"
        yield Diagnosis("key", "ok" if is_local else "warn", message)
    elif not project.settings.key and key_file(project).stat().st_mode & 0o077:
        yield Diagnosis("key", "failed", f"Others may read it. Run `chmod 600 {file}`.")
    elif len(key.secret) < SHORTEST_GOOD_KEY:
        yield Diagnosis("key", "warn", f"It is short enough to be guessed. {fix}")
    else:
        yield Diagnosis(
            "key", "ok", f"It is in {'PII_ASSETS_KEY' if project.settings.key else file}."
        )


def _contents(dbt: Dbt) -> Iterator[Diagnosis]:
    with opened(dbt) as planner:
        yield from _tried("tokens", lambda: _tokens(planner.ledger))
        for entity in dbt.graph.entities.values():
            if (name := entity.source_table) and not entity.connection:
                yield from _tried(name, partial(_source, planner, entity, name))
        check_safe_to_build(planner)


def _tokens(ledger: Ledger) -> Iterator[Diagnosis]:
    check_key(ledger)
    if ledger.key_fingerprint:
        yield Diagnosis("tokens", "ok", "The warehouse's tokens were made under this key.")


def _source(planner: Planner, entity: EntitySchema, name: str) -> Iterator[Diagnosis]:
    ledger = planner.ledger
    source = SourceTable(ledger.warehouse, ledger.deliveries, entity, planner.graph.tables)
    kind = "raw JSON" if source.rows.is_raw else "typed"
    if source.outside.partitions is None and planner.graph.project.settings.warehouse == "bigquery":
        fix = "Partition it by day on its date column."
        yield Diagnosis(name, "warn", f"Each run reads all of this {kind} table. {fix}")
    else:
        yield Diagnosis(name, "ok", f"It is a {kind} table.")
