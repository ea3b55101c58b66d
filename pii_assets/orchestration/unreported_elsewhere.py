"""Track unreported runs by a tag in Dagster's storage, where the state folder may be lost."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from pii_assets.project.folder import Project

TAG = "pii_assets/unreported_in"
"""Its value is the environment, or `none`, since Dagster cannot remove a tag."""
_ENDED = (dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED)


@contextmanager
def tagged_until_done(
    project: Project, instance: dg.DagsterInstance, run_id: str
) -> Iterator[None]:
    """Tag a run as unreported while the block runs. An error leaves the tag."""
    if project.state_may_be_lost:
        instance.add_run_tags(run_id, {TAG: project.env})
    yield
    if project.state_may_be_lost:
        instance.add_run_tags(run_id, {TAG: "none"})


@contextmanager
def dead_runs_elsewhere(project: Project, instance: dg.DagsterInstance) -> Iterator[dict[str, int]]:
    """Yields each dead run with the time 0, since how far it had reported is not known.

    Afterwards they count as reported.
    """
    tagged = dg.RunsFilter(statuses=list(_ENDED), tags={TAG: project.env})
    run_ids = instance.get_run_ids(tagged) if project.state_may_be_lost else []
    yield dict.fromkeys(run_ids, 0)
    for run_id in run_ids:
        instance.add_run_tags(run_id, {TAG: "none"})
