"""The job that erases people."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

import dagster as dg
from pydantic import Field

from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.ledger.receipts import Receipt
from pii_assets.lifecycle.erasure.command import erase, preview
from pii_assets.lifecycle.erasure.requests import Erasure
from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.graph import Graph
from pii_assets.orchestration.execution import execute
from pii_assets.orchestration.privacy_jobs import job_of
from pii_assets.orchestration.receipts import show_receipt
from pii_assets.orchestration.resources import resource_keys
from pii_assets.planning.planner import Planner

ERASE_JOB = "erase"


class EraseConfig(dg.Config):
    """Erases the people named in a private file. With nothing set, finishes what is outstanding.

    Dagster stores this config, so the values themselves never go here.
    """

    # The launchpad offers only keys that have a default other than None.
    field: str | None = Field("", description="What the values are, such as `email`.")
    values_file: str | None = Field(
        "", description="A value a line. Its path is absolute, or below the project's folder."
    )
    reference: str = Field("", description="The case number, which the receipt keeps.")
    dry_run: bool = Field(False, description="Only count what would go.")
    lift: bool = Field(False, description="Let these people come back.")
    shared_key: Literal["refuse", "all", "matching"] = Field(
        "refuse", description="Which records go where those under one key are different people."
    )

    def erasure(self, graph: Graph) -> Erasure | None:
        if not (self.field or self.values_file or self.dry_run or self.lift):
            return None
        if not (self.field and self.values_file):
            raise UsageError("Give both `field` and `values_file`, a file with a value a line.")
        lines = lines_of(graph.project.root / self.values_file)
        choice = None if self.shared_key == "refuse" else self.shared_key
        return Erasure.checked(graph.links, self.field, lines, self.lift, choice, self.reference)


def lines_of(values_file: Path) -> list[str]:
    try:
        return values_file.read_text("utf-8", "surrogateescape").splitlines()
    except OSError:
        raise UsageError("`values_file` cannot be read. Check its path.") from None


def erase_job(
    load: Callable[[], Dbt],
    given: Erasure | None = None,
    done: Callable[[Receipt], None] = lambda receipt: None,
) -> dg.JobDefinition:
    """The `erase` job. The CLI passes `given` instead of a config, which Dagster would store."""

    @dg.op(out={}, required_resource_keys=resource_keys(load().project))
    def erase_people(
        context: dg.OpExecutionContext, config: EraseConfig
    ) -> Iterator[dg.DagsterEvent]:
        def work(dbt: Dbt, planner: Planner) -> None:
            erasure = given or config.erasure(dbt.graph)
            is_trial = erasure and config.dry_run
            receipt = (
                preview(planner, erasure) if erasure and is_trial else erase(dbt, planner, erasure)
            )
            if not receipt:
                return
            show_receipt(context, receipt, dbt.project.env)
            done(receipt)
            if config.values_file and receipt.unmatched:
                raise PiiAssetsError(
                    f"{receipt.matches}. {receipt.unmatched} Keep `values_file` until you are sure."
                )
            if config.values_file and not is_trial:
                context.log.info("The request is on the list. Delete `values_file` now.")

        yield from execute(context, load(), work)

    return job_of(ERASE_JOB, EraseConfig.__doc__, erase_people)
