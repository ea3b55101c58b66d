"""What concerns no single table: settings, an entity's other keys, and overriding macros."""

from collections.abc import Iterator, Mapping

from pii_assets.catalogue import kinds, risk_of
from pii_assets.modelling.terms import SOURCE_KEYS
from pii_assets.plan.changes import Change, Kind, code
from pii_assets.project.folder import Project
from pii_assets.project.settings import SETTINGS_FILE, Settings
from pii_assets.schema.entity import EntitySchema
from pii_assets.subjects.links import file_of

_PLACES = ("exports", "warehouse", "state")
"""Whoever can read the new place gets the data."""
_COMPARED_BY_TABLE = {
    *("fields", "export", "k_anonymity", "quasi_identifiers", "belongs_to"),
    *SOURCE_KEYS,
}


def changed_settings(before: Project, after: Project) -> Iterator[Change]:
    for kind, message in _of_settings(before.settings, after.settings):
        yield Change(kind=kind, subject=SETTINGS_FILE, message=message)
    for name, entity in after.entities.items():
        old = before.entities.get(name, entity)
        for key in sorted(EntitySchema.model_fields.keys() - _COMPARED_BY_TABLE):
            if getattr(entity, key) != getattr(old, key):
                yield Change(kind="changed", subject=file_of(name), message=f"`{key}` has changed")


def _of_settings(old: Settings, new: Settings) -> Iterator[tuple[Kind, str]]:
    for key in Settings.model_fields:
        if (value := getattr(new, key)) == getattr(old, key):
            continue
        if key in _PLACES:
            yield "safeguard", f"`{key}` moves to {code(value)}"
        else:  # its value may be a secret
            yield "changed", f"`{key}` has changed"
    if not (old.bigquery and new.bigquery):
        return
    was, now = old.bigquery, new.bigquery
    for env, project in now.projects.items():
        if was.projects.get(env, project) != project:
            yield "safeguard", f"{env} moves to the GCP project {code(project)}"
    if now.endpoint != was.endpoint:
        yield "safeguard", "BigQuery's `endpoint` has changed"
    for layer, readers in now.readers.items():
        if added := [name for name in readers if name not in was.readers.get(layer, [])]:
            yield "safeguard", f"{code(*added)} may now read {code(layer)}"
    for layer in sorted(was.readers.keys() - now.readers.keys()):
        yield "safeguard", f"the readers of {code(layer)} are no longer kept to a list"
    tags = {k: [each.policy_tag(k, risk_of(k)) for each in (was, now)] for k in kinds()}
    if lost := [kind for kind, (first, then) in tags.items() if first and then != first]:
        yield "safeguard", f"raw {', '.join(lost)} loses its policy tag, or gets another"


def changed_overrides(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[Change]:
    for name, version in after.items():
        if before.get(name) != version:
            message = f"{code(name)} takes the place of a built-in macro, so any mask may differ"
            yield Change(kind="safeguard", subject="dbt_project", message=message)
