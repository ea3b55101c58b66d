"""Start a Dagster run in this process, recorded where `dagster dev` will find it."""

from typing import Any

import dagster as dg
from sqlalchemy.exc import OperationalError

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger import alerts
from pii_assets.orchestration.keys import ENV_TAG
from pii_assets.orchestration.resources import resource_keys
from pii_assets.project.dagster_home import dagster_home
from pii_assets.project.folder import Project
from pii_assets.project.lock import locked


def open_instance(project: Project) -> dg.DagsterInstance:
    # The first opening creates its databases, which two processes must not do at once.
    with alerts.on_failure(project, "A run could not start"), locked(project, "dagster"):
        home = dagster_home(project)
        try:
            return dg.DagsterInstance.from_config(str(home))
        except Exception as error:  # its text may have the database's password
            raise PiiAssetsError(
                f"Dagster's storage cannot be opened ({type(error).__name__}). Check "
                f"{project.shown(home)}/dagster.yaml, that its database is up, and that the disk "
                "has room. `dagster instance info` gives the whole error."
            ) from None


def launch(project: Project, job: dg.JobDefinition, config: dict[str, Any]) -> None:
    """Run a job with its one op's `config`. Failed days raise nothing: the caller reports them."""
    [op] = job.graph.node_names()
    run_config = {
        "ops": {op: {"config": config}},
        "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
    }
    try:
        with open_instance(project) as instance:
            # With no client from Dagster, the warehouse makes its own, whose errors are plainer.
            resources = dict.fromkeys(resource_keys(project))
            tags = {ENV_TAG: project.env}  # it is known as ours even if it dies before its step
            job.execute_in_process(run_config, instance, resources=resources, tags=tags)
    except dg.Failure:
        return
    except dg.DagsterExecutionInterruptedError:
        raise PiiAssetsError("Stopped. The next run finishes the job.") from None
    except OperationalError as error:
        raise PiiAssetsError(
            f"Dagster cannot write its storage: {error.orig}. If the disk is full, make room "
            "and run again."
        ) from None
