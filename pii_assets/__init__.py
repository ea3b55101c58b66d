"""Describe a table once; get masked, scanned, daily tables from Dagster and dbt."""

import gc
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pii_assets.errors import PiiAssetsError
    from pii_assets.orchestration.definitions import build_definitions
    from pii_assets.schema.entity import EntitySchema
    from pii_assets.schema.field import SchemaField

__all__ = ["EntitySchema", "PiiAssetsError", "SchemaField", "build_definitions"]

_HOMES = {
    "EntitySchema": "schema.entity",
    "PiiAssetsError": "errors",
    "SchemaField": "schema.field",
    "build_definitions": "orchestration.definitions",
}


def __getattr__(name: str) -> object:
    """Each is loaded on first use, since Dagster takes a second to import."""
    if name not in _HOMES:
        raise AttributeError(name)
    if name == "build_definitions":
        # Loading dbt makes a million objects that stay, which Python would search over and over.
        gc.set_threshold(200_000)
    return getattr(import_module(f"pii_assets.{_HOMES[name]}"), name)
