"""The masks, as `pii_masks.sql` lists them. That file says what each attribute means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pii_assets.macros import macros_for

BY_ENVIRONMENT = "BY_ENVIRONMENT"
"""A default that stands for FULL, PARTIAL or NONE. The column's name and type are FULL's."""


@dataclass(frozen=True)
class Mask:
    name: str
    reveals: int
    explanation: str
    example: Sequence[str]
    visible: str
    suffix: str = ""
    macro: str = ""
    macro_by_kind: Mapping[str, str] = field(default_factory=dict)
    arguments: Sequence[str] = ()
    types: Sequence[str] = ()
    kinds: Sequence[str] = ()
    gives: Mapping[str, str] = field(default_factory=dict)
    nameable: bool = False
    alone: bool = False
    distinct: bool = False
    per_person: bool = False
    quasi: bool = False
    coarse: bool = False

    def column_type(self, field_type: str) -> str:
        return self.gives.get(field_type) or self.gives.get("*", "STRING")

    def refusal(self, field_type: str, kind: str) -> str:
        """Why a field cannot have this mask, with the way out; empty if it can."""
        if self.types and field_type not in self.types:
            return (
                f"{self.name} takes a field of type {_one_of(self.types)}, not {field_type}; "
                "change the type or the mask"
            )
        if self.kinds and kind not in self.kinds:
            kinds = _one_of([name for name in self.kinds if name != "PII"])
            return f"{self.name} takes a field of kind {kinds}; set `pii_type`, or change the mask"
        return ""


MASKS = {name: Mask(name, **entry) for name, entry in macros_for("duckdb").pii_masks().items()}
"""By the name that a column's facts have, the strongest first."""
NAMEABLE = tuple(name for name, mask in MASKS.items() if mask.nameable)
HASHES = tuple(name for name, mask in MASKS.items() if mask.distinct)


def checked_masks(value: str | list[str]) -> str | list[str]:
    """A field's `mask` in capitals, if each of them exists and they can stand side by side."""
    names = [name.upper() for name in ([value] if isinstance(value, str) else value)]
    if not names:
        raise ValueError("the list is empty; name a mask, or remove the key")
    by_suffix: dict[str, str] = {}
    for name in names:
        if name not in NAMEABLE:
            raise ValueError(f"{name} is unknown; use {_one_of(NAMEABLE)}")
        mask = MASKS[name]
        if mask.alone and len(names) > 1:
            raise ValueError(f"{name} cannot be one of several masks; remove it, or the others")
        if other := by_suffix.get(mask.suffix):
            raise ValueError(f"{other} and {name} both make the column *{mask.suffix}; keep one")
        by_suffix[mask.suffix] = name
    return names if len(names) > 1 else names[0]


def _one_of(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
