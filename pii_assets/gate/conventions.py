"""How a file writes dates and numbers, as far as an entity's own fields prove it."""

from collections.abc import Sequence

from pii_assets.gate.headers import Match
from pii_assets.reading.contract import Signs
from pii_assets.reading.conventions import proven
from pii_assets.schema.entity import EntitySchema


def conventions_of(
    entity: EntitySchema, columns: Sequence[Sequence[str]], tabular: bool, signs: Signs
) -> tuple[bool | None, bool | None]:
    """`day_first` and `decimal_comma`."""
    if not signs:
        return None, None
    paths = [tuple(column) for column in columns]
    places = Match(entity, paths, tabular).places
    typed = [field for field in entity.fields if field.field_type != "STRING"]
    types = {path: field.field_type for field in typed for path in places[field.name]}
    return proven(signs, {place: types[path] for place, path in enumerate(paths) if path in types})
