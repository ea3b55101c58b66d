"""Keep personal file names out of the open layers."""

from collections.abc import Collection, Iterator
from datetime import date

from pii_assets.catalogue import words_of
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Table
from pii_assets.redaction import redact_path
from pii_assets.schema.scrubbing import identifier_fields, name_fields
from pii_assets.subjects.file_names import file_renaming, is_neutral, open_name

_FIRST_RECORDS = 3
_SHORTEST_VALUE = 6


def hide_file_names(
    ledger: Ledger, raw: Table, days: Collection[date], candidate: str, *, any_day: bool = False
) -> None:
    """Give the candidate's rows a neutral `_source_file` where the real name is personal.

    With `any_day`, a row's day need not be the day of its file.
    """
    warehouse, own = ledger.warehouse, set(_named_after_their_rows(ledger, raw, days))
    names = [
        (day, file.name, open_name(file.name, file.arrival))
        for day in days
        for file in ledger.deliveries.on(raw.id.name, day).loaded.values()
        if file.read_with and not is_neutral(file.name)
        if file.name in own or redact_path(file.name) != file.name
    ]
    if names := list({name[1]: name for name in names}.values()) if any_day else names:
        warehouse.execute(file_renaming(warehouse, candidate, names, any_day=any_day))


def _named_after_their_rows(ledger: Ledger, raw: Table, days: Collection[date]) -> Iterator[str]:
    """The files whose name contains a name or an identifier from their first records."""
    warehouse, stored = ledger.warehouse, dict(ledger.warehouse.columns(raw.id))
    if not raw.entity:
        return
    names = [name for name in name_fields(raw.entity) if name in stored]
    others = [name for name in identifier_fields(raw.entity) if name in stored]
    if not (days and (names or others)):
        return
    texts = ", ".join(warehouse.sql["text"](warehouse.quoted(name)) for name in [*names, *others])
    first = f"{warehouse.days_of(raw.id, days)} where _record <= {_FIRST_RECORDS}"
    for file, *values in warehouse.rows(f"select distinct _source_file, {texts} from {first}"):
        in_file, words = words_of(file), [words_of(value or "") for value in values]
        own = {
            word for name in words[: len(names)] if len(name) < 4 for word in name if len(word) > 2
        }
        whole = (text for text in map("".join, words) if len(text) >= _SHORTEST_VALUE)
        if own.intersection(in_file[:-1]) or any(text in "".join(in_file) for text in whole):
            yield file
