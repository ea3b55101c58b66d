"""Write drafted keys and fields into an entity file's text, and leave the rest of it as it is."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import yaml

from pii_assets.discovery.fields import DraftField
from pii_assets.project.json_schema import EDITOR_HINT
from pii_assets.schema.lifecycle import BelongsTo

_INTRODUCTION = (
    "# Drafted by `pii-assets add`. A field with a PII name, such as email, is masked by default."
)
_NO_KEY = "# primary_key: [...]  # of two records with one key, a day keeps the later"
_CHOICES = (
    "# delivery: snapshot  # each day holds everyone; or `changes`. Adds the `_current` view.",
    "# export: true  # without it, these rows never leave the warehouse",
)
_NOT_TEXT = {"null", "true", "false", "yes", "no", "on", "off", "y", "n"}


def _written(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_written(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, str):
        return str(value).lower()
    if re.fullmatch(r"[A-Za-z_]([\w .]*\w)?", value, re.ASCII) and value.lower() not in _NOT_TEXT:
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=2**30).strip()


def _lines(fields: Sequence[DraftField], indent: int) -> list[str]:
    return [
        f"{' ' * indent}- {_written(f.keys)}{f'  # {f.comment}' * bool(f.comment)}" for f in fields
    ]


def with_draft(text: str, keys: Mapping[str, Any], fields: Sequence[DraftField]) -> str:
    """Add drafted keys and fields to an entity file's text, which may be empty or partial."""
    root = yaml.compose(text, yaml.BaseLoader)
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    key, listed = next((pair for pair in pairs if pair[0].value == "fields"), (None, None))
    if isinstance(listed, yaml.SequenceNode) and listed.value:
        return _extended(text, listed, fields) if fields else text
    if key and listed:
        text = text[: key.start_mark.index] + text[listed.end_mark.index :]
    lines = [
        EDITOR_HINT,
        _INTRODUCTION,
        *(f"{name}: {_written(value)}" for name, value in keys.items()),
        *text.strip().splitlines(),
    ]
    given = {*keys, *(name.value for name, _ in pairs)}
    lines += [line for line in (_NO_KEY, *_CHOICES) if line[2:].partition(":")[0] not in given]
    return "\n".join([*lines, "fields:", *_lines(fields, 2), ""])


def links_as_text(links: Sequence[BelongsTo]) -> str:
    return _written([link.model_dump(exclude_defaults=True) for link in links])


def with_links(text: str, links: Sequence[BelongsTo], why: str) -> str:
    """Put `belongs_to` above the fields, in place of an earlier guess."""
    root: Any = yaml.compose(text, yaml.BaseLoader)
    nodes = {key.value: (key, value) for key, value in root.value}
    first, last = nodes.get("belongs_to") or (nodes["fields"][0], None)
    start = first.start_mark.index
    end = _end_of(last) if last else start
    line = f"belongs_to: {links_as_text(links)}"
    if root.flow_style:
        return text[:start] + line + ("" if last else ", ") + text[end:]
    newline = "\r\n" if "\r\n" in text else "\n"
    rest = text[end:].partition("\n")[2] if last else " " * first.start_mark.column + text[end:]
    return f"{text[:start]}{line}  # a guess: {why}{newline}{rest}"


def _extended(text: str, listed: yaml.SequenceNode, fields: Sequence[DraftField]) -> str:
    end = _end_of(listed.value[-1])
    if listed.flow_style:
        return text[:end] + "".join(f", {_written(field.keys)}" for field in fields) + text[end:]
    newline = "\r\n" if "\r\n" in text else "\n"
    text += "" if text.endswith("\n") else newline
    end = text.index("\n", end - 1) + 1
    start = listed.start_mark
    indent = start.column - (text[start.index - 1] == "-")  # unindented, its mark follows the dash
    return text[:end] + "".join(line + newline for line in _lines(fields, indent)) + text[end:]


def _end_of(node: yaml.Node) -> int:
    """Where a YAML node's text ends. A block's own end mark lies past the comments after it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return _end_of(last[1] if isinstance(node, yaml.MappingNode) else last)
    return int(node.end_mark.index)
