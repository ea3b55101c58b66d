"""Check the columns of a day's files against the entity's fields."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date

from pii_assets.ledger.deliveries import LoadedFile
from pii_assets.ledger.entries import Check
from pii_assets.phrases import counted
from pii_assets.redaction import redact, redact_path
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.matching import Match
from pii_assets.schema.paths import Steps

MOST_NAMES_SHOWN = 10


class Headers:
    """The columns of all of an entity's files."""

    def __init__(self, entity: EntitySchema, files: Mapping[date, Sequence[LoadedFile]]) -> None:
        self._entity = entity
        self._files = {day: [file for file in files[day] if file.columns] for day in sorted(files)}
        self._matches: dict[tuple[Steps, ...], Match] = {}
        self._first_seen: dict[str, date] = {}
        for day, of_day in self._files.items():
            for file in (file for file in of_day if file.columns not in self._matches):
                self._matches[file.columns] = match = Match(entity, file.columns, file.tabular)
                for name in (name for name, places in match.places.items() if places):
                    self._first_seen.setdefault(name, day)

    def checks(self, day: date, exempt: Collection[int] = ()) -> list[Check]:
        """Check a day's files for missing and new columns. `exempt` are arrivals to skip."""
        files = (file for file in self._files.get(day, []) if file.arrival not in exempt)
        blocks, warnings = [], []
        undeclared: dict[str, None] = {}
        for file in {file.columns: file for file in files}.values():
            match = self._matches[file.columns]
            # Blanking loads the lists of names, which a file with nothing wrong does without.
            name = redact_path(file.name) if match.missing else ""
            if len(match.missing) == len(self._entity.fields):
                # Its first line may be a record, so its "headers" are not shown.
                blocks.append(
                    f"{name} has none of the declared fields. Check that it is the right file "
                    "and has a header; JSON records inside an array need `records`."
                )
                continue
            undeclared |= dict.fromkeys(
                match.undeclared if file.tabular else map(_without_data_keys, match.undeclared)
            )
            missing = [field.name for field in match.missing if not field.may_be_absent]
            stopped = [field for field in missing if self._first_seen.get(field, date.max) <= day]
            # JSON leaves out what is null, so only a key that seems renamed blocks there.
            if stopped and (file.tabular or match.undeclared):
                blocks.append(
                    f"{name} no longer has {_listed(stopped)}. If it was renamed, list both names "
                    "under `path`; if it may be left out, set `may_be_absent: true`."
                )
            elif absent := [f for f in missing if f in stopped or f not in self._first_seen]:
                warnings.append(
                    f"{name} has no {_listed(absent)}, so that is NULL. Check its `path`, "
                    "or set `may_be_absent: true`."
                )
        new = (
            f"{counted(len(undeclared), 'undeclared column')} stayed in the lake: "
            f"{_listed(list(undeclared))}. To publish one, add it to the entity's fields."
        )
        return [
            Check.of("declared_headers", blocks or warnings, "block" if blocks else "warn"),
            Check.of("new_columns", [new] if undeclared else [], "warn"),
        ]


def _without_data_keys(path: str) -> str:
    """Replace by `*` each inner key that does not look like code, as in `scores.Ann Lee`."""
    first, *inner = path.split(".")
    return ".".join(
        [first, *(key if re.fullmatch(r"[a-z_][\w\[\]]*", key) else "*" for key in inner)]
    )


def _listed(names: list[str]) -> str:
    shown = ", ".join(redact(name)[:80] for name in names[:MOST_NAMES_SHOWN])
    more = len(names) - MOST_NAMES_SHOWN
    return f"{shown} and {more} more" if more > 0 else shown
