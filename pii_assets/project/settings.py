"""Settings, from `pii-assets.yml`, then `.env`, then `PII_ASSETS_*` variables; the last wins."""

import json
import os
import re
from datetime import date
from pathlib import Path
from typing import Any, Literal

from dotenv import dotenv_values
from pydantic import Field, SecretStr, field_validator

from pii_assets.errors import UsageError
from pii_assets.project.bigquery_settings import BigQuerySettings, Environment
from pii_assets.schema.entity import ExportFormat
from pii_assets.schema.field import Strict
from pii_assets.schema.files import read_yaml, validated

SETTINGS_FILE = "pii-assets.yml"
PREFIX = "PII_ASSETS_"


class Settings(Strict):
    env: Environment = "prod"
    key: SecretStr | None = None
    alerts: list[SecretStr] = []
    """Apprise URLs."""
    export_format: ExportFormat = "parquet"
    schedule: str = "0 6 * * *"
    """When the daily run starts, in UTC."""
    settle_seconds: int = Field(30, ge=1)
    """How long a day's files must stay unchanged before the sensor takes them."""
    wait_seconds: int = Field(3600, ge=0)
    """How long to wait for a warehouse that something else has open."""
    first_day: date | None = Field(None, ge=date(1970, 1, 1))
    """Makes Dagster's partitions start before the first day that has data."""
    memory_limit: str | None = Field(None, pattern=r"(?i)^\d+(\.\d+)? ?[KMGT]i?B$")
    warehouse: Literal["duckdb", "bigquery"] = "duckdb"
    bigquery: BigQuerySettings | None = None
    """As a variable, in JSON."""
    landing: str = "landing"
    """A folder or `gs://bucket/prefix`. `{env}` stands for the environment."""
    exports: str = "exports"
    """Likewise. Each environment gets a folder below it."""

    @field_validator("bigquery", mode="before")
    @classmethod
    def _parse_json(cls, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) else value

    @field_validator("landing", "exports")
    @classmethod
    def _folder_or_bucket(cls, place: str) -> str:
        if "://" in place and not re.match(r"gs://[^/]", place):
            raise ValueError("give a folder, or a bucket as gs://name")
        return place

    @field_validator("alerts", mode="before")
    @classmethod
    def _split_urls(cls, value: Any) -> Any:
        return value.split() if isinstance(value, str) else value


def read_settings(root: Path) -> Settings:
    path = root / SETTINGS_FILE
    content = read_yaml(path, SETTINGS_FILE) if path.exists() else {}
    if "key" in content:
        raise UsageError(f"{SETTINGS_FILE}: the key is a secret. Move it to {PREFIX}KEY.")
    variables = {**dotenv_values(root / ".env"), **os.environ}
    for name in Settings.model_fields:
        variable = PREFIX + name.upper()
        if value := variables.get(variable):
            validated(Settings, {name: value}, variable)
            content[name] = value
    return validated(Settings, content, SETTINGS_FILE)
