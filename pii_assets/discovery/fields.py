"""Draft the fields for a file's columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pii_assets.discovery import field_types
from pii_assets.discovery.cells import Cells
from pii_assets.discovery.field_names import field_names, needed_paths
from pii_assets.discovery.field_types import DATE, NUMBERS, STRING, Conventions, FieldType
from pii_assets.discovery.judging import as_a_whole
from pii_assets.discovery.survey import Survey
from pii_assets.discovery.useful_masks import names_a_person, useful_mask
from pii_assets.discovery.verdicts import BY_MATCHES, FREE_TEXT, Verdict
from pii_assets.reading import UnreadableFile
from pii_assets.schema.field import SchemaField
from pii_assets.schema.paths import Steps
from pii_assets.schema.treatment import UNNAMED_KIND

_ON_SCRUB = "`mask: SCRUB` keeps the text, less the PII in it"
_ON_REVIEW = "review it, and remove `mask` if it is"


@dataclass(frozen=True)
class DraftField:
    keys: dict[str, Any]
    cells: Cells
    evidence: str = ""
    advice: str = ""
    useful_mask: str = ""

    @property
    def name(self) -> str:
        return str(self.keys["name"])

    @property
    def comment(self) -> str:
        is_readable = self.keys.keys().isdisjoint(("mask", "pii_type"))
        evidence = "" if is_readable and not self.advice else self.evidence
        hint = "" if "mask" in self.keys else self.useful_mask
        return "; ".join(filter(None, (evidence, self.advice or hint)))

    @property
    def needs_review(self) -> bool:
        return self.advice == _ON_REVIEW

    def unmasked(self, evidence: str) -> "DraftField":
        keys = {key: value for key, value in self.keys.items() if key != "mask"}
        return DraftField(keys, self.cells, evidence)

    def masked(self, kind: str, evidence: str, mask: str = "REDACTED") -> "DraftField":
        keys = {key: value for key, value in self.keys.items() if key not in ("is_pii", "reason")}
        named = {} if kind == UNNAMED_KIND else {"pii_type": kind}
        return replace(self, keys=keys | named | {"mask": mask}, evidence=evidence)


def draft_fields(
    found: Survey,
    paths: Sequence[Steps],
    names_in_use: Sequence[str],
    conventions: Conventions,
    declared: Sequence[Sequence[FieldType]] = (),
) -> list[DraftField]:
    """Draft a field for each path.

    `declared` has the types that a database's catalogue suggests.
    """
    table = found.table
    columns = [replace(cells, row=found.envelope.row) for cells in table.load(paths)]
    [(rows,)] = table.db.execute(f"select count(*) from {table.name}").fetchall()
    names = field_names([cells.own_path for cells in columns], names_in_use)
    spellings = needed_paths(names, paths, (cells.path for cells in found.columns))
    verdicts = [_verdict(found, path) for path in paths]
    options = {p: field_types.candidates(columns[p], v.kind) for p, v in enumerate(verdicts)}
    settled = {}
    for place, kinds in enumerate(declared):
        # A mask reads text, unless it publishes a year or a tier.
        readable = {kind.name for kind in options[place]}
        usable = [kind for kind in kinds if not verdicts[place].kind or kind.name in readable]
        if held := field_types.first_to_hold(table, place, usable, conventions):
            settled[place], options[place] = held, ()
    types = field_types.choose_types(table, options, conventions) | settled
    untyped = {place: kinds for place, kinds in options.items() if types[place] == STRING}
    if doubt := not declared and field_types.open_question(table, untyped, conventions):
        raise UnreadableFile(_ambiguity(names[doubt[0]], doubt[1]))
    among_people = any(verdict.kind for verdict in verdicts) or any(map(names_a_person, names))
    fields = []
    for place, (cells, verdict) in enumerate(zip(columns, verdicts, strict=True)):
        kind = DATE if verdict.kind == "DOB" and types[place] != STRING else types[place]
        # Files are known to come without a field that joins an entity later, too.
        is_sparse = cells.filled < (min(rows, 1) if found.profile.tabular else rows)
        keys = {
            "name": names[place],
            "field_type": kind.name,
            "scale": kind.scale if kind.scale != STRING.scale else None,
            "path": spellings[place],
            "may_be_absent": is_sparse or bool(names_in_use) or None,
        }
        hint = useful_mask(names[place], kind.name, verdict.kind, among_people)
        keys = {key: value for key, value in keys.items() if value is not None}
        field = DraftField(keys, cells, useful_mask=hint)
        fields.append(_protected(field, verdict))
    return fields


def _verdict(found: Survey, path: Steps) -> Verdict:
    """A path's verdict. JSON that is kept whole is personal if anything within it is."""
    pairs = zip(found.columns, found.verdicts, strict=True)
    within = {cells.path: v for cells, v in pairs if cells.path[: len(path)] == path}
    if list(within) == [path]:
        return within[path]
    return as_a_whole(list(within.values()), {key for leaf in within for key in leaf[len(path) :]})


def _protected(field: DraftField, verdict: Verdict) -> DraftField:
    if verdict.review_mask:
        masked = field.masked(UNNAMED_KIND, verdict.evidence, verdict.review_mask)
        return replace(masked, advice=_ON_REVIEW)
    if not verdict.kind:
        opt_out = {"is_pii": False, "reason": verdict.evidence} if verdict.belies_its_name else {}
        return replace(field, keys=field.keys | opt_out, evidence=verdict.evidence)
    if verdict.is_mixed:
        advice = _ON_SCRUB * (verdict.evidence in (FREE_TEXT, BY_MATCHES))
        return replace(field.masked(verdict.kind, verdict.evidence), advice=advice)
    is_text = field.keys["field_type"] == STRING.name
    if verdict.kind in ("DOB", "FINANCIAL") and is_text and field.cells.filled:
        advice = "not every value is a plain date or number, so no year or tier can be given"
        return replace(field.masked(verdict.kind, verdict.evidence), advice=advice)
    is_named = SchemaField.model_validate(field.keys).named_kind == verdict.kind
    named = {} if is_named else {"pii_type": verdict.kind}
    return replace(field, keys=field.keys | named, evidence=verdict.evidence)


def _ambiguity(name: str, kind: FieldType) -> str:
    if kind in NUMBERS:
        return (
            f"in {name}, the comma could mark decimals or thousands. Set "
            '`decimal_mark: ","` or `decimal_mark: "."` in the entity file.'
        )
    return (
        f"in {name}, day and month could be either way round. Set `date_order: DMY` or "
        "`date_order: MDY` in the entity file."
    )
