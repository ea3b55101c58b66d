"""The jobs that a person launches by hand: what their runs say. The tests share a project."""

import dagster as dg
import pytest

from tests.instances import key, last_event, loaded, log_of, values
from tests.projects import MON, TUE, WED


@pytest.fixture(scope="module")
def built(shared_project):
    shared_project.entity("people", "id", "email", "remark", primary_key=["id"])
    shared_project.land("people", MON, "id,email,remark\nA1,ann@example.com,\nB2,bo@example.com,\n")
    shared_project.run()
    return shared_project


def launch(project, job, op=None, **config):
    """The stored run, its log, and its result."""
    with loaded(project) as (definitions, instance):
        result = definitions.resolve_job_def(job).execute_in_process(
            {"ops": {op: {"config": config}}} if op else None, instance, raise_on_error=False
        )
        run = instance.get_run_by_id(result.run_id)
        return run, log_of(instance, run), result


def erase(project, text, **config):
    project.write("leavers.txt", text)
    return launch(
        project, "erase", "erase_people", field="email", values_file="leavers.txt", **config
    )


@pytest.mark.parametrize("dry_run", [True, False])
def test_erasing_a_mistyped_address_fails_and_says_why(built, dry_run):
    run, log, _ = erase(built, "ann@exmaple.com\n", dry_run=dry_run)
    assert run.is_failure and run.tags["pii_assets/matched"] == "0"
    assert "NOBODY WAS FOUND" in log and "Keep `values_file`" in log
    assert "Delete `values_file`" not in log and "exmaple" not in log
    assert built.values("select count(*) from datapool.people") == [2]


def test_the_command_line_ends_on_the_same_warning(built):
    result = built.cli("erase", "email", "bo@exmaple.com", stdin="y\n")
    assert "There is nobody to erase." in result.stderr
    assert result.stderr.splitlines()[-1].startswith("Warning: NOBODY WAS ERASED")


def test_a_receipt_is_an_event_of_an_asset_and_a_tag_of_its_run(built):
    run, log, _ = erase(built, "ann@example.com\n")
    assert run.is_success and "Delete `values_file` now" in log
    with loaded(built) as (_, instance):
        receipt = values(last_event(instance, "privacy/erasure_receipts").metadata)
    assert (receipt["receipt"], receipt["people"]) == (run.tags["pii_assets/receipt"], 1)
    assert "datapool.people" in [row.data["table"] for row in receipt["tables"].records]
    assert "ann@" not in repr(receipt)


def test_the_report_gives_its_verdict(built):
    def report():
        run, _, result = launch(built, "write_report")
        [check], [event] = (
            result.get_asset_check_evaluations(),
            result.get_asset_materialization_events(),
        )
        assert run.is_success and run.tags["pii_assets/env"] == "prod"
        return check.passed, values(event.materialization.metadata)

    passed, shown = report()
    assert passed and shown["verdict"].startswith("In order: 1 day")
    assert "people.email" in [row.data["field"] for row in shown["pii_fields"].records]
    built.land("people", TUE, "id,email,remark\nB2,bo@example.com,call 415-555-0134\n")
    assert "1 day due" in report()[1]["verdict"]
    built.run(status=1)
    passed, shown = report()
    assert not passed and "NOT IN ORDER: 1 day stopped by a check." in shown["verdict"]


@pytest.mark.parametrize("name", ["first_day", "last_day"])
def test_a_mistyped_day_is_named_with_the_fix(built, name):
    run, log, _ = launch(built, "run_due_days", "pipeline", **{name: "2026-13-07"})
    assert run.is_failure and "ValueError" not in log
    assert f"`{name}` in the run's config is not a day. Write it like 20" in log


def test_a_users_asset_in_the_same_run_follows_a_day_that_has_a_delivery(built):
    with loaded(built) as (definitions, instance):
        days = definitions.resolve_asset_graph().get(key("datapool/people")).partitions_def

        @dg.asset(deps=[key("datapool/people")], partitions_def=days)
        def follower():
            pass

        merged = dg.Definitions.merge(definitions, dg.Definitions([follower]))
        job = merged.resolve_implicit_global_asset_job_def()
        selection = [
            key("datalake/people"),
            key("datapool_pii/people"),
            key("datapool/people"),
            follower.key,
        ]
        for day, expected in ((MON, selection), (WED, [])):
            result = job.execute_in_process(
                instance=instance, partition_key=day, asset_selection=selection
            )
            assert [e.asset_key for e in result.get_asset_materialization_events()] == expected
