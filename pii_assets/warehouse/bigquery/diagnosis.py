"""What `doctor` says of a GCP project."""

from collections.abc import Iterator
from typing import Any

from google.cloud import bigquery

from pii_assets.diagnosis import Diagnosis
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.bigquery.connection import Connection, dataset_of
from pii_assets.warehouse.bigquery.datasets import grants_of, member_of, misplacement, wanted_grants
from pii_assets.warehouse.bigquery.errors import guarded
from pii_assets.warehouse.bigquery.time_travel import SHORTEST_HOURS, window_days
from pii_assets.warehouse.tables import LAYERS, OPEN_LAYERS, SCRATCH

_RESOURCE_MANAGER = "https://cloudresourcemanager.googleapis.com"
_PUBLIC = {"allUsers", "allAuthenticatedUsers"}
_READING_ROLES = {
    f"roles/bigquery.{name}"
    for name in ("admin", "studioAdmin", "dataOwner", "dataEditor", "dataViewer")
}


def diagnose_project(connection: Connection) -> Iterator[Diagnosis]:
    try:
        with guarded():
            connection.job("select 1", dry_run=True)
    except WarehouseError as error:
        yield Diagnosis("credentials", "failed", str(error))
        return
    yield Diagnosis("credentials", "ok", f"This account can run jobs in {connection.project}.")
    for layer in (*LAYERS, SCRATCH):
        try:
            dataset = connection.dataset(layer)
            yield _dataset(connection, layer, dataset)
            yield from _time_travel(dataset) if dataset else ()
        except WarehouseError as error:
            yield Diagnosis(dataset_of(layer), "failed", str(error))
    yield _project_readers(connection)
    yield from _policy_tags(connection)


def _dataset(connection: Connection, layer: str, dataset: bigquery.Dataset | None) -> Diagnosis:
    name, need = dataset_of(layer), "bigquery.datasets.create"
    if dataset is None:
        answer = _ask_project(connection, "testIamPermissions", {"permissions": [need]})
        if answer is not None and need not in answer.get("permissions", []):
            fix = (
                "Grant this account roles/bigquery.user on the project, or create it with `bq mk`."
            )
            return Diagnosis(name, "failed", f"The dataset does not exist. {fix}")
        return Diagnosis(name, "ok", f"The first run creates it in {connection.settings.location}.")
    if problem := misplacement(connection, dataset):
        return Diagnosis(name, "failed", problem)
    members = sorted({member_of(grant) for grant in grants_of(dataset)})
    readers = f"It can be read by: {', '.join(members) or 'nobody on its access list'}."
    if layer not in OPEN_LAYERS and _PUBLIC.intersection(members):
        return Diagnosis(name, "failed", f"Raw PII is public. {readers} Revoke that now.")
    if wanted_grants(connection, layer, dataset) != grants_of(dataset):
        fix = "That is not as `bigquery.readers` says. The next run that builds a day mends it."
        return Diagnosis(name, "warn", f"{readers} {fix}")
    return Diagnosis(name, "ok", readers)


def _time_travel(dataset: bigquery.Dataset) -> Iterator[Diagnosis]:
    if (days := window_days(dataset)) * 24 > SHORTEST_HOURS:
        name = f"{dataset.project}:{dataset.dataset_id}"
        fix = f"Shorten that with `bq update --max_time_travel_hours={SHORTEST_HOURS} {name}`."
        message = f"Time travel keeps its deleted rows for {days} days. {fix}"
        yield Diagnosis(dataset.dataset_id, "warn", message)


def _project_readers(connection: Connection) -> Diagnosis:
    """Warn of project-wide roles, which open every dataset without showing on its access list."""
    subject = "project roles"
    policy = _ask_project(connection, "getIamPolicy", {})
    if policy is None:
        command = f"gcloud projects get-iam-policy {connection.project}"
        message = f"This account cannot list them. Look for BigQuery data roles with `{command}`."
        return Diagnosis(subject, "warn", message)
    bindings = [b for b in policy.get("bindings", []) if b["role"] in _READING_ROLES]
    if members := sorted({member for binding in bindings for member in binding["members"]}):
        message = (
            f"{', '.join(members)} can read every layer. Grant their roles on datasets instead."
        )
        return Diagnosis(subject, "warn", message)
    return Diagnosis(subject, "ok", "Nobody has a BigQuery data role on the whole project.")


def _ask_project(connection: Connection, method: str, body: dict[str, Any]) -> Any:
    """Resource Manager's answer, or None if it gives none."""
    address = connection.settings.endpoint or _RESOURCE_MANAGER
    try:
        with guarded():
            url = f"{address}/v1/projects/{connection.project}:{method}"
            response = connection.client._http.post(url, json=body, timeout=30)
    except WarehouseError:
        return None
    return response.json() if response.ok else None


def _policy_tags(connection: Connection) -> Iterator[Diagnosis]:
    settings, subject = connection.settings, "policy tags"
    here = f"/locations/{settings.location.lower()}/"
    if elsewhere := [name for name, tag in settings.policy_tags.items() if here not in tag.lower()]:
        fix = f"Use a taxonomy in {settings.location}."
        yield Diagnosis(subject, "failed", f"That of {elsewhere[0]} is in another location. {fix}")
    elif settings.policy_tags and not settings.policy_tag("PII", "CRITICAL"):
        fix = "Add one for CRITICAL to `bigquery.policy_tags`."
        yield Diagnosis(subject, "warn", f"The lake's `content` gets no tag. {fix}")
