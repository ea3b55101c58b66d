"""The `pii-assets` command. Each command imports what it needs, so that none waits for Dagster."""

import gc
import io
import sys
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from pii_assets.errors import PiiAssetsError, UsageError

app = typer.Typer(
    help="Describe a table once; get masked, scanned, daily tables. Run inside a project folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _day(*names: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        *names, formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=help
    )
    return option


Reference = Annotated[str, typer.Option(help="The case number, which the ledger keeps.")]


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    examples: Annotated[bool, typer.Option("--examples", help="Add the example data.")] = False,
) -> None:
    """Make a new project."""
    from pii_assets.cli.init import init

    init(folder, examples)


@app.command()
def add(
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="FILE_OR_FOLDER... | TABLE...")
    ] = None,
    connection: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The database in PII_ASSETS_CONNECTION_<NAME>."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The entity; default: from the file.")] = None,
    day: Annotated[datetime | None, _day("--date", help="The day to land it on.")] = None,
) -> None:
    """Draft entities for files, or for a database's tables.

    Files are also copied into landing/.
    """
    if connection is not None:
        from pii_assets.cli.add_database import add_database

        if day:
            raise UsageError("A database is read on the day of each run. Leave --date out.")
        add_database(connection, sources or [], name)
    elif sources:
        from pii_assets.cli.add import add

        add(sources, name, day.date() if day else None)
    else:
        raise UsageError("Give a file or a folder, or a database with --connection NAME.")


@app.command()
def run(
    day: Annotated[datetime | None, _day("--date", help="Build this day, due or not.")] = None,
    first: Annotated[datetime | None, _day("--from", help="The first day of a range.")] = None,
    last: Annotated[datetime | None, _day("--to", help="The last day of a range.")] = None,
    select: Annotated[
        list[str] | None,
        typer.Option(metavar="ENTITY", help="Only this entity and what is built from it."),
    ] = None,
) -> None:
    """Build, check and publish every day that is due."""
    from pii_assets.cli.run import days_asked, run

    run(days_asked(day, first, last), select or [])


@app.command()
def status() -> None:
    """Show each table's last good day, what is blocked and why."""
    from pii_assets.cli.status import status

    status()


@app.command()
def plan(
    against: Annotated[
        str | None, typer.Option(metavar="GIT_REF", help="Default: what is published.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
) -> None:
    """Show what a change would expose or break. With --against, it needs no data and no key."""
    from pii_assets.cli.plan import plan

    plan(against, as_json)


@app.command()
def withdraw(
    file: Path,
    force: Annotated[bool, typer.Option("--force", help="Even if good rows may go too.")] = False,
) -> None:
    """Take a wrong delivery out of every layer."""
    from pii_assets.cli.withdraw import withdraw

    withdraw(file, force=force)


@app.command()
def rename(old: str, new: str) -> None:
    """Rename an entity.

    Its tables, files, erasures and withdrawals follow.
    """
    from pii_assets.cli.rename import rename

    rename(old, new)


@app.command()
def prune(yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Delete the tables that nothing describes any more.

    These are the tables and exports of deleted entities and models.
    """
    from pii_assets.cli.prune import prune

    prune(yes=yes)


@app.command()
def query(
    sql: str,
    output: Annotated[Format, typer.Option("--format")] = Format.table,
    pii: Annotated[bool, typer.Option("--pii", help="Open the restricted layers too.")] = False,
    reference: Reference = "",
) -> None:
    """Read the warehouse with SQL.

    For example: pii-assets query "select * from datapool.customers"
    """
    from pii_assets.cli.query import query

    query(sql, output, pii, reference)


@app.command()
def scan(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object per file.")] = False,
    encoding: Annotated[
        str | None, typer.Option(help="Of text that is neither UTF-8 nor UTF-16, such as cp1252.")
    ] = None,
) -> None:
    """Show which columns of some files hold PII. Needs no project."""
    from pii_assets.cli.scan import scan

    scan(files, as_json, encoding)


@app.command()
def report() -> None:
    """Write an HTML page for the data protection officer.

    It shows where PII lives, how it is masked, and what was checked.
    """
    from pii_assets.cli.report import report

    report()


@app.command()
def erase(
    field: str,
    value: Annotated[str | None, typer.Argument(help="Default: a value a line from stdin.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the counts.")] = False,
    lift: Annotated[bool, typer.Option("--lift", help="Let the person come back.")] = False,
    shared_key: Annotated[
        Literal["all", "matching"] | None,
        typer.Option(help="Which records go if those under one key look like different people."),
    ] = None,
    reference: Reference = "",
) -> None:
    """Forget a person everywhere, for good."""
    from pii_assets.cli.erase import erase

    erase(field, value, shared_key, reference, yes=yes, dry_run=dry_run, lift=lift)


@app.command()
def access(
    field: str,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The JSON file to write.")],
    value: Annotated[str | None, typer.Argument(help="Or its token. Default: from stdin.")] = None,
    shared_key: Annotated[
        Literal["all", "matching"] | None,
        typer.Option(help="Which records count if those found look like different people."),
    ] = None,
    reference: Reference = "",
) -> None:
    """Write all that is held about a person to a private file."""
    from pii_assets.cli.access import access

    access(field, value, out, shared_key, reference)


@app.command()
def expire(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the days.")] = False,
) -> None:
    """Delete the days that are past their entity's retention."""
    from pii_assets.cli.expire import expire

    expire(dry_run=dry_run)


@app.command()
def doctor() -> None:
    """Check the set-up, and say how to fix what is wrong."""
    from pii_assets.cli.doctor import doctor

    doctor()


@app.command()
def change_key() -> None:
    """Adopt the key that is set now, and make every token again."""
    from pii_assets.cli.change_key import change_key

    change_key()


def main() -> None:
    # Importing Dagster and dbt makes millions of objects that stay; collecting them is waste.
    gc.set_threshold(1_000_000, 50, 100)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a column name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except PiiAssetsError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except RuntimeError as error:
        if str(error) != "Query interrupted":  # DuckDB's own answer to Ctrl-C
            raise
        sys.exit("Error: Stopped. The next run finishes the job.")
    except OSError as error:
        from pii_assets.redaction import redact_error

        sys.exit(f"Error: {redact_error(error)}")
    finally:
        gc.freeze()
