"""A model, step or seed that a user wrote, as dbt parsed it."""

import logging
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from pii_assets.errors import UsageError
from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.generate import GENERATED
from pii_assets.modelling.refusals import refusal_of
from pii_assets.schema.entity import ExportFormat
from pii_assets.schema.field import Allowances, Reason, Strict
from pii_assets.schema.files import validated
from pii_assets.schema.quasi_identifiers import K
from pii_assets.warehouse.tables import OPEN_LAYERS

log = logging.getLogger("pii_assets")

MIN_GROUP_SIZE = 5
Macro = Literal["ref", "as_of", "history"]
MACROS: tuple[Macro, ...] = ("ref", "as_of", "history")
"""The ways to read an input. Each may look further back than the one before."""
Inputs = dict[str, Macro]
"""The name of each input, with the macro that looks furthest back among those that read it."""


class ModelOptions(Strict):
    """The keys that pii-assets reads from a model's `meta`."""

    layer: Literal["datapool", "datamarts"] | None = None
    export: bool | ExportFormat | None = None
    allow: dict[str, Allowances] = {}
    quasi_identifiers: list[str] | None = None
    k_anonymity: K | None = None
    min_group_size: int = Field(MIN_GROUP_SIZE, ge=1)
    reason: Reason | None = None

    @model_validator(mode="after")
    def _minimum_has_a_reason(self) -> Self:
        if self.min_group_size != MIN_GROUP_SIZE and not self.reason:
            raise ValueError("`min_group_size` needs a `reason` beside it; add one")
        return self


class HandWritten(BaseModel):
    name: str
    layer: str | None
    """None for a step or a seed, which is never published."""
    is_seed: bool = False
    file: str
    checksum: str
    description: str
    column_descriptions: dict[str, str]
    inputs: Inputs
    options: ModelOptions = ModelOptions()
    refusal: str | None = None
    """The rule that it breaks, with the fix. Such a model is never run."""

    @classmethod
    def parsed(cls, node: Any, context: str) -> Self:
        """Describe a dbt node. `context` is a fingerprint of all else that may shape its SQL."""
        layer, is_seed = _layer_of(node), node.resource_type == "seed"
        # A near miss is passed on too, so that it is refused and not ignored.
        meta = {
            key: value
            for key, value in {**node.config.extra, **node.config.meta}.items()
            if get_close_matches(key, ModelOptions.model_fields, cutoff=0.85)
        }
        try:
            options, refusal = validated(ModelOptions, meta, "meta"), refusal_of(node, layer)
        except UsageError as error:
            options, refusal = ModelOptions(), str(error)
        text = node.raw_code
        if is_seed:
            text = fingerprint(Path(node.root_path, node.original_file_path).read_bytes())
        reading = [node.config.get(key) for key in ("column_types", "delimiter")]
        return cls(
            name=node.name,
            layer=layer,
            is_seed=is_seed,
            file=file_of_node(node),
            checksum=fingerprint(text, reading, meta, node.description, refusal, context),
            description=node.description,
            column_descriptions={name: item.description for name, item in node.columns.items()},
            inputs={} if is_seed else inputs_of(node),
            options=options,
            refusal=refusal,
        )


def hand_written_in(manifest: Any, context: str) -> list[HandWritten]:
    """All but the generated models and the tests. What cannot work here has a `refusal`."""
    nodes = [
        node
        for node in (*manifest.nodes.values(), *manifest.functions.values())
        if node.resource_type in ("model", "seed", "snapshot", "function")
        if node.fqn[2:-1] != [GENERATED]
        if not (node.resource_type == "model" and node.empty)  # dbt passes over an empty file
    ]
    models = [HandWritten.parsed(node, context) for node in nodes]
    read = {name for model in models for name in model.inputs}
    for model in models:
        is_own_step = model.file.startswith("dbt_project/") and not (model.layer or model.is_seed)
        if is_own_step and not model.refusal and model.name not in read:
            log.warning(
                "%s is a step that no model reads, so it is not built. To publish it, move it to "
                "models/datapool/ or give its folder `+meta: {layer: datapool}`.",
                model.file,
            )
    return models


def file_of_node(node: Any) -> str:
    is_own = node.package_name == "pii_assets"
    return f"{'dbt_project' if is_own else node.package_name}/{node.original_file_path}"


def inputs_of(node: Any) -> Inputs:
    """A node's inputs with the macro that reads each. `as_of` and `history` leave a tag."""
    return {
        ref.name: next((m for m in reversed(MACROS) if f"{m}:{ref.name}" in node.tags), "ref")
        for ref in node.refs
    }


def _layer_of(node: Any) -> str | None:
    """A model's layer, or None for a step or a seed, which `layer_of` has aliased as a stand-in."""
    if node.resource_type != "model" or node.alias == f"ref_{node.name}":
        return None
    layer = node.config.meta.get("layer") or node.fqn[1]
    return layer if layer in OPEN_LAYERS else None
