"""What dbt has found in the user's files. Parsing takes seconds, so it is kept between runs."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.data_tests import DbtTest
from pii_assets.modelling.env_vars import (
    OWN_ENV_VARS,
    env_vars_in,
    env_vars_of,
    fingerprint_of_values,
)
from pii_assets.modelling.handwritten import HandWritten


class ParsedModels(BaseModel):
    of_files: str
    env_vars: set[str] = set()
    of_env_vars: str = ""
    models: list[HandWritten] = []
    tests: list[DbtTest] = []
    broken: dict[str, str] = {}

    @classmethod
    def kept_in(cls, cache: Path, of_files: str) -> Self | None:
        """None if the files, or the environment variables that they read, have changed."""
        with suppress(FileNotFoundError, ValidationError):
            kept = cls.model_validate_json(cache.read_bytes())
            if (kept.of_files, kept.of_env_vars) == (
                of_files,
                fingerprint_of_values(kept.env_vars),
            ):
                return kept
        return None

    def add_env_vars(self, manifest: Any, nodes: dict[str, Any], settings: str) -> None:
        """Make each checksum depend on the environment variables that its SQL reads."""
        self.env_vars = {*manifest.env_vars, *env_vars_in(settings)} - OWN_ENV_VARS
        for model in (*self.models, *self.tests):
            node = nodes.get(model.name)
            if hasattr(node, "raw_code") and (names := env_vars_of(node, manifest)):
                model.checksum = fingerprint(model.checksum, fingerprint_of_values(names))
                self.env_vars |= names
        self.of_env_vars = fingerprint_of_values(self.env_vars)
