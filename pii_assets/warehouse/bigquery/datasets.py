"""Create the layers' datasets, and keep their readers as the settings say."""

from typing import Any

from google.cloud import bigquery

from pii_assets.project.bigquery_settings import MEMBER_KEYS
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.bigquery.connection import Connection, dataset_of
from pii_assets.warehouse.bigquery.errors import guarded
from pii_assets.warehouse.bigquery.time_travel import SHORTEST_HOURS
from pii_assets.warehouse.tables import LAYERS, OPEN_LAYERS, SCRATCH

Grant = dict[str, Any]
SCRATCH_LIFE_MS = 2 * 24 * 3600 * 1000
_READER = ("READER", "roles/bigquery.dataViewer")


def prepare_datasets(connection: Connection) -> None:
    for layer in (SCRATCH, *LAYERS):
        dataset = connection.dataset(layer) or _create(connection, layer)
        if problem := misplacement(connection, dataset):
            raise WarehouseError(problem)
        changed = []
        wanted = wanted_grants(connection, layer, dataset)
        if wanted != grants_of(dataset):
            dataset.access_entries = list(map(bigquery.AccessEntry.from_api_repr, wanted))
            changed.append("access_entries")
        if layer == SCRATCH and not dataset.default_table_expiration_ms:
            # A run that is killed cannot clean up.
            dataset.default_table_expiration_ms = SCRATCH_LIFE_MS
            changed.append("default_table_expiration_ms")
        if changed:
            with guarded():
                connection.client.update_dataset(dataset, changed)


def _create(connection: Connection, layer: str) -> bigquery.Dataset:
    """Create a layer's dataset with the default access list, which makes this account an owner."""
    dataset = bigquery.Dataset(f"{connection.project}.{dataset_of(layer)}")
    dataset.location = connection.settings.location
    dataset.max_time_travel_hours = SHORTEST_HOURS
    dataset.description = f"The {layer} layer of pii-assets."
    dataset.labels = {"restricted": str(layer not in OPEN_LAYERS).lower()}
    with guarded():
        return connection.client.create_dataset(dataset, exists_ok=True)


def misplacement(connection: Connection, dataset: bigquery.Dataset) -> str | None:
    if dataset.location.lower() == connection.settings.location.lower():
        return None
    return (
        f"The dataset {dataset.dataset_id} is in {dataset.location}. Set `bigquery.location` to "
        f"that, or create the dataset anew in {connection.settings.location}."
    )


def grants_of(dataset: bigquery.Dataset) -> list[Grant]:
    return [entry.to_api_repr() for entry in dataset.access_entries]


def member_of(grant: Grant) -> str:
    return next(str(value) for key, value in grant.items() if key not in ("role", "condition"))


def wanted_grants(connection: Connection, layer: str, dataset: bigquery.Dataset) -> list[Grant]:
    """The access list that a dataset should have.

    Owners and writers stay. The project's viewers and editors get no restricted layer.
    """
    grants = grants_of(dataset)
    if layer not in OPEN_LAYERS:
        grants = [g for g in grants if g.get("specialGroup", "projectOwners") == "projectOwners"]
    readers = {str(name): members for name, members in connection.settings.readers.items()}
    readers[SCRATCH] = []
    if layer not in readers:
        return grants
    named = {
        name.lower(): {"role": "READER", MEMBER_KEYS[kind]: name}
        for kind, _, name in (member.partition(":") for member in readers[layer])
    }
    kept = [g for g in grants if g.get("role") not in _READER or member_of(g).lower() in named]
    present = {member_of(grant).lower() for grant in kept}
    return [*kept, *(grant for name, grant in named.items() if name not in present)]
