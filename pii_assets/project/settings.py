"""Settings, from `pii-assets.yml`, then `.env`, then `PII_ASSETS_*` variables; the last wins."""

import json
import os
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, Literal

from dotenv import dotenv_values
from pydantic import Field, SecretStr, field_validator, model_validator

from pii_assets.errors import UsageError
from pii_assets.project.bigquery_settings import BigQuerySettings, Environment
from pii_assets.schema.address import Address, is_url
from pii_assets.schema.entity import ExportFormat
from pii_assets.schema.field import Strict
from pii_assets.schema.files import read_yaml, validated

SETTINGS_FILE = "pii-assets.yml"
PREFIX = "PII_ASSETS_"
_SECRETS = ("key", "pgp_passphrase")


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
    """A folder, or a `gs://`, `s3://` or `sftp://` URL. `{env}` stands for the environment."""
    exports: str = "exports"
    """Likewise. Each environment gets a folder below it."""
    state: str | None = None
    """A folder for all that runs write, except exports. By default, the project's own."""
    sftp_key: str | None = None
    """The file of a private SSH key; by default, the agent's keys and those in ~/.ssh."""
    sftp_known_hosts: str = "~/.ssh/known_hosts"
    sftp_logins: list[SecretStr] = []
    """Passwords, each as `sftp://user:password@host`."""
    pgp_key: SecretStr | None = None
    """The file of a secret PGP key, or as a variable the armoured key itself."""
    pgp_passphrase: SecretStr | None = None
    max_expansion: int = Field(200, ge=1)
    """Past 100 MB, how many times its size an archive or encrypted file may unpack to."""

    @model_validator(mode="before")
    @classmethod
    def _passwords_apart(cls, content: dict[str, Any]) -> dict[str, Any]:
        """Move a URL's password among the secrets, so that the URL is safe to show."""
        content = dict(content)
        for name in ("landing", "exports"):
            with suppress(ValueError, TypeError):
                if (address := Address.of(url := content.get(name, ""))).password:
                    logins = cls._split_urls(content.get("sftp_logins") or [])
                    content |= {name: str(address), "sftp_logins": [url, *logins]}
        return content

    @field_validator("bigquery", mode="before")
    @classmethod
    def _parse_json(cls, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) else value

    @field_validator("landing", "exports")
    @classmethod
    def _folder_or_url(cls, place: str) -> str:
        return str(Address.of(place)) if is_url(place) else place

    @field_validator("state")
    @classmethod
    def _no_url(cls, place: str | None) -> str | None:
        if place and is_url(place):
            raise ValueError("name a folder on this machine, not a URL")
        return place

    @field_validator("sftp_logins")
    @classmethod
    def _have_passwords(cls, logins: list[SecretStr]) -> list[SecretStr]:
        if not all(Address.of(login.get_secret_value()).password for login in logins):
            raise ValueError("write each as sftp://user:password@host")
        return logins

    @field_validator("alerts", "sftp_logins", mode="before")
    @classmethod
    def _split_urls(cls, value: Any) -> Any:
        return value.split() if isinstance(value, str) else value


def variables_of(root: Path) -> dict[str, str | None]:
    return {**dotenv_values(root / ".env"), **os.environ}


def read_settings(root: Path) -> Settings:
    path = root / SETTINGS_FILE
    content = read_yaml(path, SETTINGS_FILE) if path.exists() else {}
    for name in content:
        if name in _SECRETS or "-----BEGIN" in str(content[name]):
            raise UsageError(
                f"{SETTINGS_FILE}: the {name} is a secret. Move it to {PREFIX}{name.upper()}."
            )
    variables = variables_of(root)
    for name in Settings.model_fields:
        variable = PREFIX + name.upper()
        if value := variables.get(variable):
            validated(Settings, {name: value}, variable)
            content[name] = value
    return validated(Settings, content, SETTINGS_FILE)
