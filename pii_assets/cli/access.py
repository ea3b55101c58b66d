"""`pii-assets access`."""

import sys
from pathlib import Path

from pii_assets.cli.output import print_table, show_progress
from pii_assets.cli.prompts import values_given
from pii_assets.lifecycle.access import command
from pii_assets.lifecycle.erasure.requests import check_field
from pii_assets.lifecycle.opening import opened
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.folder import Project
from pii_assets.subjects.erased_list import SharedKeyChoice
from pii_assets.subjects.tokens import field_behind


def access(
    field: str, value: str | None, out: Path, shared_key: SharedKeyChoice | None, reference: str
) -> None:
    show_progress()
    dbt = Dbt(Project.at("."))
    check_field(dbt.graph.links, field_behind(dbt.graph.links, field))
    asked = command.checked_request(dbt.graph, field, values_given(value), shared_key, reference)
    with opened(dbt, write=True) as planner:
        summary = command.access(planner, asked, out)
    if summary.rows:
        print_table(["table", "rows"], summary.rows.items())
    print(*summary.notes, command.WRITTEN, sep="\n", flush=True)
    if not summary.rows:
        print(f"\nWarning: {command.NOBODY}", file=sys.stderr)
