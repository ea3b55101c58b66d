"""The pipeline's names, in words for somebody who reads no SQL."""

from collections.abc import Collection, Iterable
from datetime import date
from itertools import groupby

from pii_assets.gate.scan_check import SCAN
from pii_assets.ledger.entries import Leak
from pii_assets.phrases import counted
from pii_assets.redaction import redact

MOST_SPANS = 3
KINDS = {
    "EMAIL": "email addresses",
    "PHONE": "phone numbers",
    "NAME": "names",
    "DOB": "birth dates",
    "ADDRESS": "addresses or places",
    "SSN": "social security numbers",
    "ACCOUNT": "bank accounts",
    "FINANCIAL": "incomes or credit scores",
    "PAYMENT": "payment cards",
    "IP": "IP addresses",
    "ID": "personal identifiers",
    "SENSITIVE": "special categories such as health",
    "PII": "other personal data",
}
FAILURES = {
    "files_readable": "A delivered file could not be read.",
    "file_arrived": "Nothing was delivered.",
    "declared_headers": "A declared field did not arrive.",
    "new_columns": "Undeclared columns arrived.",
    "required_fields": "Records lacked a required value.",
    "invalid_share": "Too many records were invalid.",
    "allowed_values": "Some values are not among those allowed.",
    "max_length": "Some values are too long.",
    "snapshot_size": "The delivery was much smaller than the last, or came twice.",
    "row_count_check": "The counts of records did not add up.",
    "unique_keys": "Two records had the same key.",
    "people_linked": "A column seems to point at people, but is not declared to.",
    "dates_shifted": "Some shifted dates have no person, or could be worked back.",
    SCAN: "The scan found personal data.",
    "singling_out": "The export has people who stand out by age, place or the like.",
    "k_anonymity": "Too few people shared their age, place or the like.",
    "model_rules": "The model did not run, or broke a rule.",
    "group_size": "Its figures could show single people.",
    "unit_tests": "The model failed its own tests.",
}


def kind_words(kind: str) -> str:
    return KINDS.get(kind, kind.lower())


def kinds_words(kinds: Collection[str]) -> str:
    """The kinds in words, in a fixed order in which `other personal data` comes last."""
    return ", ".join(words for kind, words in KINDS.items() if kind in kinds)


def failure_words(check: str) -> str:
    return FAILURES.get(check, f"The test `{check}` failed.")


def leak_words(leak: Leak) -> str:
    cells = f" in {counted(leak.cells, 'cell')}" if leak.cells else ""
    return f"The column `{redact(leak.column)}` held {kind_words(leak.kind)}{cells}."


def spans(days: Iterable[date]) -> str:
    """Days as ranges, such as `2026-12-07 to 2026-12-09, 2026-12-11`. Too many are counted."""
    ordered = sorted(days)
    runs = groupby(enumerate(ordered), lambda item: item[1].toordinal() - item[0])
    stretches = [[day for _, day in run] for _, run in runs]
    if len(stretches) > MOST_SPANS:
        return f"{len(ordered):,} days between {ordered[0]} and {ordered[-1]}"
    return ", ".join(f"{s[0]} to {s[-1]}" if s[1:] else str(s[0]) for s in stretches)


def quoted(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)
