"""Which of a file's columns need a field."""

from pii_assets.discovery.entity_file import EntityFile
from pii_assets.discovery.nesting import field_path, row_array
from pii_assets.discovery.survey import Survey
from pii_assets.phrases import counted
from pii_assets.reading import UnreadableFile
from pii_assets.schema.entity import MAX_FIELDS, EntitySchema
from pii_assets.schema.matching import Match
from pii_assets.schema.paths import Steps, array_of, folded, path_of


def new_columns(base: EntityFile, found: Survey, notes: list[str]) -> list[Steps]:
    """The paths that need a field. What the user should know of the others goes into `notes`."""
    leaves = [cells.path for cells in found.columns]
    if not leaves:
        raise UnreadableFile("it has no columns. Add a file with data in it.")
    if base.entity:
        # Another array would change what a row of the table is.
        new, array = _undeclared(base.entity, leaves, notes)
    else:
        new, array = leaves, () if found.envelope.row else row_array(found)
    all_leaves = set(leaves)
    paths = dict.fromkeys(field_path(leaf, array, all_leaves) for leaf in new)
    if () in paths:
        del paths[()]
        notes.append("Columns whose names are personal values stay in the lake.")
    offered = base.drafted_before()
    wanted = [path for path in paths if folded(path) not in offered]
    if removed := len(paths) - len(wanted):
        notes.append(f"Left out, as you took it out before: {counted(removed, 'column')}.")
    if len(wanted) > MAX_FIELDS or not (wanted or base.entity):
        raise UnreadableFile(
            "its keys are data, not column names. Deliver a list of records, each with the same "
            f"keys and at most {MAX_FIELDS} of them."
        )
    if array and not base.entity:
        notes.append(f"The table gets a row for each element of {path_of(array)!r}.")
    return wanted


def _undeclared(
    entity: EntitySchema, leaves: list[Steps], notes: list[str]
) -> tuple[list[Steps], Steps]:
    """The leaves that the entity does not declare, and its array as this file spells it."""
    match = Match(entity, leaves)
    if len(match.missing) == len(entity.fields):
        raise UnreadableFile(
            f"it has none of the fields of {entity.entity_name}. Check that it has a header; "
            "if it is another table, give it a `--name` of its own."
        )
    if lacking := [field.name for field in match.missing if not field.may_be_absent]:
        notes.append(
            f"The file lacks {', '.join(lacking)}, which may block the day. If one was renamed, "
            "list both names under its `path`; if it may be left out, set `may_be_absent: true`."
        )
    undeclared = set(match.undeclared)
    arrays = [array_of(place) for places in match.places.values() for place in places]
    return [leaf for leaf in leaves if path_of(leaf) in undeclared], max(
        arrays, key=len, default=()
    )
