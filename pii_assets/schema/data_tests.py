"""A field's `data_tests`, which are written as in dbt."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator

_EXAMPLE = "such as `not_null`, or `accepted_values: {arguments: {values: [a, b]}}`"
_CONDITION = (r"[^\d].*", "a condition such as '> 10'")
_CONFIG = {
    "severity": ("error|warn", "error or warn"),
    "limit": (r"\d+", "a whole number"),
    "error_if": _CONDITION,
    "warn_if": _CONDITION,
}
"""dbt names no file when one of these is wrong."""


def name_and_keys(test: str | dict[str, Any]) -> tuple[Any, Any]:
    """A test's name and its other keys, from any of dbt's three ways of writing it."""
    if isinstance(test, str):
        return test, {}
    if "test_name" in test:
        return test["test_name"], {key: test[key] for key in test if key != "test_name"}
    return next(iter(test.items())) if len(test) == 1 else (None, None)


def _well_formed(test: str | dict[str, Any]) -> str | dict[str, Any]:
    name, keys = name_and_keys(test)
    if not (isinstance(keys, dict) and re.fullmatch(r"(\w+\.)?\w+", str(name), re.ASCII)):
        raise ValueError(f"write one dbt test, {_EXAMPLE}")
    for key in ("arguments", "config"):
        if not isinstance(keys.get(key, {}), dict):
            raise ValueError(f"`{key}` takes lines of `key: value`")
    config = keys | keys.get("config", {})  # older projects have them beside the arguments
    for key, (pattern, wanted) in _CONFIG.items():
        text = "" if config.get(key) is None else str(config[key])
        if text and "{{" not in text and not re.fullmatch(pattern, text, re.I | re.S):
            raise ValueError(f"`{key}` is {wanted}, not {text}")
    return test


FieldTest = Annotated[str | dict[str, Any], AfterValidator(_well_formed)]
