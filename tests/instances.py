"""A project's definitions, run in this process on its real Dagster instance."""

import contextlib
import os
from unittest import mock

import dagster as dg

from pii_assets import build_definitions


@contextlib.contextmanager
def loaded(project, env=None, **options):
    """Yields the definitions and the instance, under the project's variables."""
    home = str(project.root / ".pii_assets/dagster")
    with (
        mock.patch.dict(os.environ, project.env | (env or {})),
        dg.DagsterInstance.from_config(home) as instance,
    ):
        yield build_definitions(project.root, **options), instance


def key(name):
    return dg.AssetKey.from_user_string(name)


def last_event(instance, name, day=None):
    """The asset's newest materialization, or None."""
    wanted = dg.AssetRecordsFilter(key(name), asset_partitions=day and [day])
    records = instance.fetch_materializations(wanted, limit=1).records
    return records[0].asset_materialization if records else None


def values(metadata):
    return {name: getattr(value, "value", value) for name, value in metadata.items()}


def log_of(instance, run):
    """With the error of a failed step."""
    events = instance.all_logs(run.run_id)
    failures = [e.dagster_event.step_failure_data for e in events if _is_failure(e)]
    errors = [(failure.error.cause or failure.error).message for failure in failures]
    return "\n".join([*(event.user_message for event in events), *errors])


def _is_failure(event):
    return event.dagster_event_type == dg.DagsterEventType.STEP_FAILURE
