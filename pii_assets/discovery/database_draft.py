"""Draft an entity for each table of a database, from its catalogue and its first rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from duckdb import DuckDBPyConnection

from pii_assets.discovery.cell_table import CellTable
from pii_assets.discovery.cells import Cells
from pii_assets.discovery.change_feeds import deleted_when, with_marker_explained
from pii_assets.discovery.database_links import implied_keys, link_notes
from pii_assets.discovery.database_samples import Sample
from pii_assets.discovery.database_secrets import is_secret
from pii_assets.discovery.database_types import declared_types, holds_bytes
from pii_assets.discovery.delete_markers import find_marker
from pii_assets.discovery.draft import Draft
from pii_assets.discovery.entity_file import EntityFile
from pii_assets.discovery.envelopes import Envelope
from pii_assets.discovery.field_types import STRING, Conventions
from pii_assets.discovery.fields import DraftField, draft_fields
from pii_assets.discovery.foreign_keys import align_masks, broken_joins
from pii_assets.discovery.judging import judge
from pii_assets.discovery.rehearsal import Rehearsal
from pii_assets.discovery.settling import settle
from pii_assets.discovery.survey import Survey, measure
from pii_assets.discovery.verdicts import MAY_FILL_WITH_TEXT, Verdict, for_review
from pii_assets.ingest.databases.tables import SourceColumn
from pii_assets.reading import FileProfile
from pii_assets.schema.matching import Match
from pii_assets.schema.paths import folded, path_of
from pii_assets.subjects.links import Link


def draft_tables(
    db: DuckDBPyConnection, connection: str, samples: Mapping[EntityFile, Sample]
) -> tuple[list[Draft], list[str]]:
    """The drafts, which share their `links`, and notes on them all."""
    drafts = {base.name: _draft(db, connection, base, sample) for base, sample in samples.items()}
    declared = _foreign_keys(drafts, {base.name: sample for base, sample in samples.items()})
    gate = Rehearsal(next(iter(samples)).project, db)
    gate.drafted |= {name: (draft.profile, draft.table) for name, draft in drafts.items()}
    entities = {name: draft.entity() for name, draft in drafts.items()}
    evidence = dict.fromkeys(declared, "its foreign key")
    evidence |= dict.fromkeys(implied_keys(gate, entities, declared), "its name and values")
    keys = list(evidence)
    align_masks(drafts, keys)
    links = settle(gate, list(drafts.values()), evidence)
    align_masks(drafts, keys)  # the gate may have had a key masked
    new = [draft for draft in drafts.values() if draft.fields]
    return list(drafts.values()), [*broken_joins(drafts, keys), *link_notes(links, new)]


def _draft(db: DuckDBPyConnection, connection: str, base: EntityFile, sample: Sample) -> Draft:
    columns = sample.table.columns
    profile = FileProfile(sample.size, [[column.name] for column in columns], True, {})
    table = CellTable(db, sample.records)
    draft = Draft(base, profile, table, {"entity_name": base.name}, [], [], {})
    if sample.is_asked_for and (places := _new_places(base, sample)):
        draft.fields = _fields(draft, sample, places)
    if not base.entity:
        names = {field.cells.path[0]: field.name for field in draft.fields}
        marker = find_marker([field.cells for field in draft.fields])
        keys: dict[str, Any] = {
            "entity_name": base.name,
            "description": sample.comment,
            "connection": connection,
            "source_table": str(sample.table.name),
            "primary_key": [names[column] for column in sample.primary_key],
        }
        if "source_date_column" not in base.content:
            # The limit is there to catch a file that was cut short, which a transaction cannot be.
            keys |= {"delivery": "snapshot", "max_shrink": 1}
            if marker and not marker.values and sample.primary_key:
                keys["deleted_when"] = deleted_when(marker, draft.fields)
        draft.keys = {key: v for key, v in keys.items() if v and key not in base.content}
    return draft


def _new_places(base: EntityFile, sample: Sample) -> list[int]:
    """The columns that have no field, less those whose field was taken out."""
    paths = [(column.name,) for column in sample.table.columns]
    if not base.entity:
        return list(range(len(paths)))
    undeclared, offered = Match(base.entity, paths).undeclared, base.drafted_before()
    return [n for n, p in enumerate(paths) if path_of(p) in undeclared and folded(p) not in offered]


def _fields(draft: Draft, sample: Sample, places: Sequence[int]) -> list[DraftField]:
    """Draft a table's fields. JSON and arrays stay whole, so that one row stays one row."""
    base, columns = draft.base, sample.table.columns
    cells = measure(draft.table, [(column.name,) for column in columns])
    verdicts = [
        _with_catalogue(sample, *judged)
        for judged in zip(columns, cells, judge(cells, base.name), strict=True)
    ]
    fields = draft_fields(
        with_marker_explained(Survey(draft.profile, cells, verdicts, Envelope(), draft.table)),
        [cells[place].path for place in places],
        [field.name for field in base.entity.fields] if base.entity else [],
        Conventions(day_first=None, decimal_comma=False),
        [declared_types(columns[place]) for place in places],
    )
    for field, column in zip(fields, (columns[place] for place in places), strict=True):
        if not base.entity:
            field.keys.pop("may_be_absent", None)
        if column.name in sample.primary_key and "mask" in field.keys:
            field.keys["mask"] = "TOKEN"
        if column.comment:
            field.keys["description"] = column.comment
    return fields


def _with_catalogue(
    sample: Sample, column: SourceColumn, cells: Cells, verdict: Verdict
) -> Verdict:
    if verdict.kind:
        return verdict
    if holds_bytes(column) and column.name not in sample.key_columns:
        return for_review("bytes, which are not shown to be harmless")
    if is_secret(sample, column, cells):
        return for_review("it may be a secret, so not shown to be harmless", "TOKEN")
    if verdict.evidence == MAY_FILL_WITH_TEXT and declared_types(column)[:1] not in ([], [STRING]):
        return Verdict()
    return verdict


def _foreign_keys(drafts: Mapping[str, Draft], samples: Mapping[str, Sample]) -> list[Link]:
    """The foreign keys whose two ends are fields of these entities."""
    entities = {sample.table.name: name for name, sample in samples.items()}
    fields = {name: _fields_by_column(draft) for name, draft in drafts.items()}
    keys = []
    for name, sample in samples.items():
        for key in sample.foreign_keys:
            if owner := entities.get(key.table):
                own = tuple(fields[name].get(column.lower(), "") for column in key.columns)
                to = tuple(fields[owner].get(column.lower(), "") for column in key.to)
                if all(own + to) and len(own) == len(to):
                    keys.append(Link(name, own, owner, to))
    return list(dict.fromkeys(keys))


def _fields_by_column(draft: Draft) -> dict[str, str]:
    places = Match(draft.entity(), [tuple(path) for path in draft.profile.columns]).places
    return {place[0].lower(): field for field, found in places.items() for place in found}
