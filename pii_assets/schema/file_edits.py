"""Add keys to an entity's file, and leave the rest of its text as its author wrote it."""

import json
from collections.abc import Mapping
from typing import Any

import yaml


def with_keys(text: str, keys: Mapping[str, object]) -> str:
    """The file's text with these keys above its fields."""
    root: Any = yaml.compose(text, yaml.BaseLoader)
    start = next(key.start_mark for key, _ in root.value if key.value == "fields")
    newline = "\r\n" if "\r\n" in text else "\n"
    end = ", " if root.flow_style else newline + " " * start.column
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}{end}" for key, value in keys.items())
    return text[: start.index] + "".join(lines) + text[start.index :]
