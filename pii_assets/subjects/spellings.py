"""The spellings under which one value may be stored: as it came, in canonical form, or hashed."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from pii_assets.macros import macros_for
from pii_assets.project.key import Key
from pii_assets.schema.entity import EntitySchema
from pii_assets.subjects.erased_list import Mark
from pii_assets.subjects.identifiers import Part
from pii_assets.subjects.mark_query import SEPARATOR
from pii_assets.warehouse.base import local_rows
from pii_assets.warehouse.local import connect, guarded


class Value(NamedTuple):
    canonical: str
    written: str


class Spellings:
    """Turns a value into marks: its own, and those of each hash that may stand in its place."""

    def __init__(
        self,
        entities: Mapping[str, EntitySchema],
        list_key: Key,
        token_key: Key | None,
        has_old_tokens: bool,
    ) -> None:
        self.token = list_key.token
        self._token_key = token_key
        self._has_old_tokens = has_old_tokens
        treatments = (item for entity in entities.values() for item in entity.treatments.values())
        self._digests = {treatment.mask.lower() for treatment in treatments} & {"sha256", "sha512"}

    def marks(self, scope: str, values: Sequence[Value], subject: str) -> Iterator[Mark]:
        """`values` are those of the fields of one identifier."""
        for parts in product(*map(self._stored_forms, values)):
            yield Mark(scope, self.token(SEPARATOR.join(parts)), subject, "canonical")
        if self._has_old_tokens and (key := self._token_key):
            old = ({value.canonical, key.token(value.written.lower())} for value in values)
            for parts in product(*old):
                yield Mark(scope, self.token(SEPARATOR.join(parts)), subject, "old_token")

    def _stored_forms(self, value: Value) -> set[str]:
        digests = {
            hashlib.new(n, text.encode()).hexdigest() for n in self._digests for text in value
        }
        tokens = [self._token_key.token(value.canonical)] if self._token_key else []
        return {value.canonical, *digests, *tokens}


def readings(given: Collection[str], parts: Iterable[Part]) -> Iterator[tuple[str, Value]]:
    """Each given text with each value that it may be in one of these fields: `007` is also 7."""
    macros = macros_for("duckdb")
    with connect() as db, guarded():
        for field_type, kind in {(part.type, part.kind) for part in parts}:
            texts = local_rows(
                {"given": "STRING", "written": "STRING"},
                ((text, other) for text in given for other in _usual_spellings(text, kind)),
            )
            typed = macros.sql_text("typed")
            rows = db.execute(
                f"""
                select given, {macros.pii_canonical("written", kind)}, written
                from (
                    select given, unnest([written, {typed}]) as written
                    from (select *, {macros.read_as("written", field_type)} as typed from ({texts}))
                )
                """
            )
            yield from ((text, Value(*value)) for text, *value in rows.fetchall() if value[0])


def _usual_spellings(text: str, kind: str) -> set[str]:
    """A plain hash, a number field and a phone's country code each depend on the spelling."""
    digits, found = re.sub(r"\D", "", text), {text, unicodedata.normalize("NFD", text)}
    if kind == "PHONE":
        return found | set(_phone_spellings(text))
    if kind in ("SSN", "PAYMENT") and not re.search(r"[^\W\d]", text):
        pattern = r"(^\d{3}|\d\d(?=\d{4}$))" if len(digits) == 9 else r"(\d{4})(?=\d)"
        return found | {re.sub(pattern, rf"\1{gap}", digits) for gap in ("", "-", " ")}
    return found


def _phone_spellings(text: str) -> Iterator[str]:
    """With and without the country code. A national number may be of any country that it fits."""
    import phonenumbers
    from phonenumbers import PhoneNumberFormat as Format

    digits, numbers = re.sub(r"\D", "", text), []
    for region in phonenumbers.SUPPORTED_REGIONS:
        with suppress(phonenumbers.NumberParseException):
            numbers.append(phonenumbers.parse(text, region))
        if text.startswith("+"):
            break
    with suppress(phonenumbers.NumberParseException):
        numbers.append(phonenumbers.parse(f"+{digits.lstrip('0')}"))
    for number in filter(phonenumbers.is_possible_number, numbers):
        formats = (Format.E164, Format.INTERNATIONAL, Format.NATIONAL)
        spellings = [phonenumbers.format_number(number, style) for style in formats]
        bare = [re.sub(r"\D", "", spelling) for spelling in spellings]
        is_sure = text.startswith("+") or number.country_code == 1
        if is_sure or (digits.removeprefix("00") in bare and phonenumbers.is_valid_number(number)):
            groups = re.findall(r"\d+", spellings[-1])
            yield from (*spellings, *(gap.join(groups) for gap in ("", "-", " ", ".")))
