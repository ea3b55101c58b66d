"""A heartbeat in Dagster's storage, by which a run that died on another machine is noticed."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import dagster as dg

BEAT_SECONDS = 120
LONGEST_SILENCE_SECONDS = 600


@contextmanager
def signs_of_life(instance: dg.DagsterInstance, run: dg.DagsterRun) -> Iterator[None]:
    """Add a line to the run's log at intervals, however long one statement takes."""
    done = threading.Event()

    def beat() -> None:
        while not done.wait(BEAT_SECONDS):
            with suppress(Exception):  # the storage may be back for the next one
                instance.report_engine_event("Still running.", run)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def silent_runs(instance: dg.DagsterInstance) -> Iterator[dg.DagsterRun]:
    """The runs, anybody's, that count as under way but have logged nothing for too long."""
    statuses = [dg.DagsterRunStatus.STARTED]
    if not instance.run_monitoring_enabled:  # else its own limit for a start holds
        statuses.append(dg.DagsterRunStatus.STARTING)
    for run in instance.get_runs(dg.RunsFilter(statuses=statuses)):
        last = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
        if last and time.time() - last[0].timestamp > LONGEST_SILENCE_SECONDS:
            yield run
