"""Make a plan: shape both versions of the project, and compare them."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.dbt_files import DbtFiles
from pii_assets.modelling.project_copy import copy_own_files
from pii_assets.plan.changes import Change, Exposure, Plan
from pii_assets.plan.checkout import PATHS, Checkout, copy_project
from pii_assets.plan.dry_run import DryRun
from pii_assets.plan.exposure import exposed_columns
from pii_assets.plan.safeguards import loosened_safeguards
from pii_assets.plan.settings import changed_overrides, changed_settings
from pii_assets.plan.shape import Shape
from pii_assets.plan.structure import structural_changes
from pii_assets.planning.reasons import due_days
from pii_assets.project.folder import Project
from pii_assets.project.settings import Settings

_SHAPING = ("env", "warehouse", "bigquery", "export_format")
"""The settings that a dry run takes. The others lead to data and secrets."""
_OPAQUE = ("definitions.py", "dbt_project/packages.yml", "dbt_project/dependencies.yml")
"""These bring files that git does not have: entities made in Python, and installed packages."""


def plan_against(project: Project, ref: str) -> Plan:
    _check_is_whole(project)
    checkout = Checkout(project.root, ref)
    with TemporaryDirectory() as temporary:
        now, then, work = (Path(temporary, name) for name in ("now", "then", "work"))
        copy_project(project.root, now)
        checkout.write(then)
        for folder in (now, then):
            _add_python_entities(project, folder)
        after, before = _shape_of(now, project.settings, work), Shape(project.env)
        changes = list(_ignored_entities(project, checkout))
        try:
            if (then / "dbt_project" / "dbt_project.yml").exists():
                old = Project.at(then)
                changes += [*changed_settings(old, project), *_opaque_changes(then, now)]
                is_same = _contents(then) == _contents(now) and old.settings == project.settings
                before = after if is_same else _shape_of(then, old.settings, work)
        except PiiAssetsError as error:
            message = "the project cannot be read there, so all of it counts as new"
            changes.append(
                Change(kind="unchecked", subject=ref, message=message, detail=str(error))
            )
    return _compared(ref, before, after, changes)


def plan_for_published(project: Project) -> Plan:
    from pii_assets.lifecycle.opening import opened

    _check_is_whole(project)
    with opened(Dbt(project)) as planner:
        before, due = Shape.stored_in(planner.ledger, planner.graph), due_days(planner)
    with TemporaryDirectory() as temporary:
        copy_project(project.root, Path(temporary, "now"))
        _add_python_entities(project, Path(temporary, "now"))
        after = _shape_of(Path(temporary, "now"), project.settings, Path(temporary, "work"))
    # The ledger does not say under which macros a table was built.
    overrides = changed_overrides({}, after.overrides)
    notes = [change.model_copy(update={"kind": "unchecked"}) for change in overrides]
    plan = _compared(None, replace(before, overrides=after.overrides), after, notes)
    return plan.model_copy(update={"due": due})


def _check_is_whole(project: Project) -> None:
    """Refuse dbt files outside `dbt_project/`, which a copy of the project would lack."""
    for name in DbtFiles(project.dbt).own:
        if name.startswith(("/", "..")):
            raise UsageError(
                f"dbt_project/dbt_project.yml brings in {name}, which is outside dbt_project/, "
                "where `plan` does not look. Move its folder there, or link it there."
            )


def _add_python_entities(project: Project, copy: Path) -> None:
    """Copy the entities made in Python, which lie outside the project when `state` is set."""
    if project.is_state_moved and project.python_entities.is_dir():
        inside = project.python_entities.relative_to(project.output)
        copy_own_files(project.output, copy, [str(inside)])


def _ignored_entities(project: Project, checkout: Checkout) -> Iterator[Change]:
    ignored = [
        project.root / name for name in checkout.ignored(project.shown(project.entity_folder))
    ]
    moved = [project.python_entities] if project.is_state_moved else []
    for file in project.entity_files:
        if any(map(file.is_relative_to, [*ignored, *moved])):
            message = "git ignores it, so it is not compared"
            yield Change(kind="unchecked", subject=project.shown(file), message=message)


def _shape_of(files: Path, settings: Settings, work: Path) -> Shape:
    """The shape of one version. All use the folder `work`, so that dbt parses only what differs."""
    project = Project(work, Settings(**{key: getattr(settings, key) for key in _SHAPING}))
    for path in project.dbt.glob("*"):
        if path.name != "target":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree(files / "dbt_project", project.dbt, dirs_exist_ok=True)
    return DryRun(project).shape()


def _contents(folder: Path) -> dict[Path, bytes]:
    files = (path for name in PATHS for path in (folder / name, *(folder / name).rglob("*")))
    return {path.relative_to(folder): path.read_bytes() for path in files if path.is_file()}


def _opaque_changes(then: Path, now: Path) -> Iterator[Change]:
    for name in _OPAQUE:
        old, new = (path.exists() and path.read_bytes() for path in (then / name, now / name))
        if old != new:
            message = "has changed, and what it brings in is not compared"
            yield Change(kind="unchecked", subject=name, message=message)


def _compared(against: str | None, before: Shape, after: Shape, more: Iterable[Change]) -> Plan:
    plan = Plan(against=against, environment=after.env)
    exposures = [
        *exposed_columns(before, after),
        *loosened_safeguards(before, after),
        *changed_overrides(before.overrides, after.overrides),
    ]
    said = {(change.subject, change.column) for change in exposures}
    said |= {(change.subject, None) for change in exposures if change.kind == "exported"}
    rest = [
        change
        for change in structural_changes(before, after)
        if change.kind in ("type", "link") or (change.subject, change.column) not in said
    ]
    lists = dict.fromkeys(get_args(Exposure), plan.exposes)
    lists |= {"refused": plan.refused, "unchecked": plan.unchecked}
    for change in (*exposures, *after.problems, *rest, *more):
        lists.get(change.kind, plan.other).append(change)
    return plan
