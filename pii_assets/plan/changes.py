"""A plan as a value: all that differs between two versions of a project."""

from itertools import groupby
from typing import Literal

from pydantic import BaseModel

from pii_assets.phrases import printable
from pii_assets.planning.reasons import Due

Exposure = Literal[
    "readable",
    "weaker_mask",
    "allowance",
    "exported",
    "in_mart",
    "reads_raw",
    "safeguard",
]
Kind = Exposure | Literal["refused", "unchecked", "dropped", "added", "type", "link", "changed"]


class Change(BaseModel):
    kind: Kind
    subject: str
    """A table, or the file of a change that concerns no single table."""
    column: str | None = None
    message: str
    """Markdown, in which all that a user wrote is inside `code`."""
    detail: str = ""
    """An error as a run would give it, in plain text."""
    reaches: list[str] = []
    """The models and exports that are made from it."""


class Plan(BaseModel):
    against: str | None
    """The git ref; None for what is published."""
    environment: str
    exposes: list[Change] = []
    refused: list[Change] = []
    unchecked: list[Change] = []
    other: list[Change] = []
    due: list[Due] | None = None

    @property
    def needs_review(self) -> bool:
        return bool(self.exposes or self.refused)


def code(*values: object) -> str:
    """Each value as a Markdown code span, which nothing in it can end."""
    spans = []
    for value in values:
        text = printable(str(value))
        ticks = "`" * (longest_backticks(text) + 1)
        pad = " " if "`" in text or not text else ""
        spans.append(f"{ticks}{pad}{text}{pad}{ticks}")
    return ", ".join(spans)


def longest_backticks(text: str) -> int:
    return max((len(list(run)) for letter, run in groupby(text) if letter == "`"), default=0)
