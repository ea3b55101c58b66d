"""The terms on which a table is published: what decides how much it shows, beside its columns."""

from typing import Any

from pydantic import BaseModel

from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.graph import Graph, Table
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.masks import BY_ENVIRONMENT
from pii_assets.subjects.links import Link
from pii_assets.warehouse.tables import MARTS, POOL

SOURCE_KEYS = {"connection", "source_table", "records", "sheet"}


class Terms(BaseModel):
    """The ledger keeps them, so that `plan` can compare a project with what is published."""

    source: dict[str, str] = {}
    """The entity's keys that say which records it reads."""
    paths: dict[str, list[str]] = {}
    """Where each field is in the source."""
    rules: dict[str, dict[str, Any]] = {}
    """By column: its tiers or enrichment rule, or the words that SCRUB keeps."""
    scales: dict[str, int] = {}
    """The decimal places of each NUMERIC field."""
    by_environment: list[str] = []
    """The columns whose mask depends on the environment."""
    links: list[Link] = []
    belongs_to_nobody: bool = False
    sql: str = ""
    """A fingerprint of a model, its steps, and all that may shape them."""
    min_group_size: int | None = None
    k_anonymity: int | None = None
    export_format: str | None = None


def terms_of(graph: Graph, table: Table) -> Terms:
    if table.entity:
        return _of_entity(graph, table.entity) if table.id.layer == POOL else Terms()
    if not table.model:
        [source] = table.inputs
        return Terms(k_anonymity=table.k_anonymity, export_format=graph[source].export_format)
    has_groups = table.id.layer == MARTS and table.about_people
    return Terms(
        sql=fingerprint([each.checksum for each in (table.model, *table.steps)]),
        min_group_size=table.model.options.min_group_size if has_groups else None,
    )


def _of_entity(graph: Graph, entity: EntitySchema) -> Terms:
    columns = entity.published
    return Terms(
        source=entity.model_dump(include=SOURCE_KEYS, exclude_none=True),
        paths={field.name: field.paths for field in entity.fields},
        rules={c.name: c.rule or {"keep": c.field.keep} for c in columns if c.rule or c.field.keep},
        scales={f.name: f.scale for f in entity.fields if f.field_type == "NUMERIC"},
        by_environment=[
            c.name for c in columns if c.treatment and c.treatment.mask == BY_ENVIRONMENT
        ],
        links=graph.links.of(entity.entity_name),
        belongs_to_nobody=entity.belongs_to == [],
    )
