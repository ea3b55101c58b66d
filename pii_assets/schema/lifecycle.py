"""Whose an entity's records are, and how long they stay."""

from typing import Self

from pydantic import Field, model_validator

from pii_assets.schema.field import Strict


class BelongsTo(Strict):
    """The record belongs to whoever a record of another entity belongs to."""

    entity: str
    fields: list[str] = Field(min_length=1)
    """The fields here that name that record."""
    to: list[str] = []
    """The fields there that hold the same values; by default its key."""


class Retention(Strict):
    """How many days to keep each ingest day. Left out, it is kept for ever."""

    landing: int | None = Field(None, gt=0)
    restricted: int | None = Field(None, gt=0)
    """The lake, `datapool_pii` and the rejects; by default as long as `published`."""
    published: int | None = Field(None, gt=0)
    """The datapool, and the models, marts and exports that are built from it."""

    @model_validator(mode="after")
    def _raw_rows_go_first(self) -> Self:
        if self.restricted and self.published and self.restricted > self.published:
            raise ValueError("`restricted` would outlast the masked rows; raise `published`")
        return self
