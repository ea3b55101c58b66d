"""A model that a user wrote, as dbt parsed it."""

import hashlib
import json
import re
from difflib import get_close_matches
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.schema.entity import ExportFormat
from pii_assets.schema.field import Allowances, Reason, Strict
from pii_assets.schema.files import validated
from pii_assets.warehouse.tables import MARTS, OPEN_LAYERS

MIN_GROUP_SIZE = 5
_TEXT_OR_COMMENT = re.compile(r"('[^']*')|--[^\n]*|/\*.*?\*/|\{#.*?#\}", re.S)
_OPEN_PIVOT = re.compile(r"\bpivot\b(?!.*\bin\s*\(\s*(?!select|from)\S)", re.I | re.S)


def without_comments(sql: str) -> str:
    return _TEXT_OR_COMMENT.sub(lambda found: found[1] or " ", sql)


class ModelOptions(Strict):
    """The keys that pii-assets reads from a model's `meta`."""

    export: bool | ExportFormat | None = None
    allow: dict[str, Allowances] = {}
    min_group_size: int = Field(MIN_GROUP_SIZE, ge=1)
    reason: Reason | None = None

    @model_validator(mode="after")
    def _minimum_has_a_reason(self) -> Self:
        if self.min_group_size != MIN_GROUP_SIZE and not self.reason:
            raise ValueError("`min_group_size` needs a `reason` beside it; add one")
        return self


class HandWritten(BaseModel):
    name: str
    layer: str
    file: str
    checksum: str
    description: str
    column_descriptions: dict[str, str]
    inputs: dict[str, Literal["ref", "as_of", "history"]]
    options: ModelOptions = ModelOptions()
    refusal: str | None = None
    """The rule that it breaks, with the fix. Such a model is never run."""

    @classmethod
    def parsed(cls, node: Any, context: str) -> Self:
        """`context` is all else in the project that may shape its SQL, such as macros."""
        file = f"dbt_project/{node.original_file_path}"
        layer = node.fqn[1]
        if layer not in OPEN_LAYERS:
            raise PiiAssetsError("Move it to models/datapool/ or models/datamarts/.")
        # A near miss is passed on too, so that it is refused and not ignored.
        meta = {
            key: value
            for key, value in {**node.config.extra, **node.config.meta}.items()
            if get_close_matches(key, ModelOptions.model_fields, cutoff=0.85)
        }
        try:
            options, refusal = validated(ModelOptions, meta, "meta"), _refusal(node, layer)
        except UsageError as error:
            options, refusal = ModelOptions(), str(error)
        text = json.dumps([node.raw_code, meta, node.description, refusal, context], default=str)
        return cls(
            name=node.name,
            layer=layer,
            file=file,
            checksum=hashlib.sha256(text.encode()).hexdigest(),
            description=node.description,
            column_descriptions={name: item.description for name, item in node.columns.items()},
            inputs={ref.name: _macro_that_reads(node, ref.name) for ref in node.refs},
            options=options,
            refusal=refusal,
        )


def _macro_that_reads(node: Any, name: str) -> Literal["ref", "as_of", "history"]:
    if f"history:{name}" in node.tags:
        return "history"
    return "as_of" if f"as_of:{name}" in node.tags else "ref"


def _refusal(node: Any, layer: str) -> str | None:
    restricted = [ref.name for ref in node.refs if ref.name.endswith("_pii")]
    if layer == MARTS and restricted:
        return (
            f"A mart reads only datapool and datamarts, but this one reads {restricted[0]}. "
            f"Use ref('{restricted[0].removesuffix('_pii')}')."
        )
    if _OPEN_PIVOT.search(without_comments(node.raw_code)):
        return "A model has the same columns every day. Give its PIVOT a list: `in ('a', 'b')`."
    if node.config.pre_hook or node.config.post_hook or node.language != "sql":
        return "Hooks and Python models would run outside the gate. Make it one plain select."
    if node.alias != node.name or node.config.schema != layer:
        return (
            "A model's file gives its name, and its folder its layer. Remove `alias` and `schema`."
        )
    if node.name.endswith(("_pii", "_rejects", "_current")):
        return "Names ending in _pii, _rejects or _current are taken. Rename the file."
    return None
