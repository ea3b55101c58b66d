"""`pii-assets add --connection`."""

from collections.abc import Sequence

from pii_assets.cli.add import print_decisions
from pii_assets.discovery.database_draft import draft_tables
from pii_assets.discovery.database_samples import Sampler
from pii_assets.discovery.entity_text import links_as_text, with_draft
from pii_assets.discovery.link_files import LinkFiles
from pii_assets.errors import UsageError
from pii_assets.ingest.databases.connecting import connected
from pii_assets.project.folder import Project
from pii_assets.project.scratch import scratch_folder
from pii_assets.schema.paths import folded
from pii_assets.warehouse.local import connect, guarded


def add_database(connection: str, tables: Sequence[str], name: str | None) -> None:
    if not (connection.isascii() and connection.isidentifier()):
        raise UsageError(
            "--connection takes a name such as app. Put its URL in PII_ASSETS_CONNECTION_APP."
        )
    if name and len(tables) != 1:
        raise UsageError("--name is for one table. Name that table, or leave --name out.")
    project, connection = Project.at("."), connection.lower()
    with (
        scratch_folder(project) as folder,
        guarded(),
        connect(spill=folder / "spill", memory_limit=project.settings.memory_limit) as db,
    ):
        with connected(project, connection) as database:
            sampler = Sampler(project, connection, database, db, folder)
            samples, notes = sampler.samples(tables, name)
        drafts, on_joins = draft_tables(db, connection, samples)
    asked = [draft for draft in drafts if samples[draft.base].is_asked_for]
    for draft in asked:
        text = with_draft(draft.base.text, draft.keys, draft.fields)
        with draft.base.replacing(text, (folded(field.cells.path) for field in draft.fields)):
            notes += [f"{draft.base.name}: {note}" for note in draft.notes]
        print_decisions(draft)
    LinkFiles(project).write(drafts[0].links)
    for entity, guess in sorted(drafts[0].links.items()):
        print(f"For {entity}: `belongs_to: {links_as_text(guess.belongs_to)}` ({guess.why}).")
    for note in [*notes, *on_joins]:
        print(f"Note: {note}")
    print("Check the entity files, then:\n  pii-assets run")
    print(f'  pii-assets query "select * from datapool.{asked[0].base.name} limit 10"')
