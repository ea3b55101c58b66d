"""The environment variables that shape a model's or a test's SQL."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import jinja2

from pii_assets.fingerprint import fingerprint

OWN_ENV_VARS = {"PII_ASSETS_RUN_ID", "PII_ASSETS_ENV"}
"""Left out of versions: the first changes with each run, and the second picks the ledger."""


def env_vars_of(node: Any, manifest: Any) -> set[str]:
    """The variables that a node or its macros read. dbt's own list lacks any under `if execute`."""
    macros = (manifest.macros[key] for key in called_macros(manifest, node.depends_on.macros))
    texts = [node.raw_code, *(macro.macro_sql for macro in macros)]
    noted = getattr(manifest.files.get(node.file_id), "env_vars", [])
    if isinstance(noted, dict):  # a `.yml` file has them by section and model
        noted = [name for section in noted.values() for each in section.values() for name in each]
    return {*noted, *(name for text in texts for name in env_vars_in(text))} - OWN_ENV_VARS


def env_vars_in(text: str) -> Iterator[str]:
    before = ["", ""]
    with suppress(jinja2.TemplateSyntaxError):
        for _, kind, value in jinja2.Environment().lex(text if "env_var" in text else ""):
            if kind == "string" and before[-2:] == ["env_var", "("]:
                yield value[1:-1]
            before += [] if kind == "whitespace" else [value]


def fingerprint_of_values(names: Iterable[str]) -> str:
    """A fingerprint of these variables' values, which may be secrets."""
    return fingerprint({name: os.environ.get(name) for name in sorted(names)})


def called_macros(manifest: Any, macros: Iterable[str]) -> set[str]:
    """These macros and all that they call."""
    found, new = set[str](), set(macros)
    while new := (new & manifest.macros.keys()) - found:
        found |= new
        new = {key for each in new for key in manifest.macros[each].depends_on.macros}
    return found
