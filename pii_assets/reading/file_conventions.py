"""How a file writes dates and numbers, as far as an entity's own fields prove it."""

from collections.abc import Sequence

from pii_assets.reading.contract import Signs
from pii_assets.reading.conventions import open_to_doubt, proven
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.matching import Match


class FileConventions:
    def __init__(
        self, entity: EntitySchema, columns: Sequence[Sequence[str]], tabular: bool, signs: Signs
    ) -> None:
        paths = [tuple(column) for column in columns]
        places = Match(entity, paths, tabular).places if signs else {}
        by_path = {path: field for field in entity.fields for path in places.get(field.name, ())}
        fields = {place: by_path[path] for place, path in enumerate(paths) if path in by_path}
        types = {place: field.field_type for place, field in fields.items()}
        self.proven = proven(signs, types)
        """`day_first` and `decimal_comma`."""
        self._unclear = (
            [] if entity.decimal_mark else [fields[n] for n in open_to_doubt(signs, types)]
        )

    @property
    def doubt(self) -> str:
        """Why the file's numbers cannot be read without a guess, if that is so."""
        if not self._unclear:
            return ""
        return (
            f"{self._unclear[0].name} has values such as 1.234, and the file also has some such as "
            '1,2. Set `decimal_mark: ","` or `"."` in the entity file.'
        )
