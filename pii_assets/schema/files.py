"""Read YAML files into models, with errors that give the file, the place and the fix."""

import json
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from pii_assets.errors import UsageError
from pii_assets.schema.entity import EntitySchema

Model = TypeVar("Model", bound=BaseModel)


class _TextLoader(yaml.CBaseLoader):
    """Keeps scalars as text, so that `NO` stays Norway and `007` keeps its zeros."""

    def construct_scalar(self, node: Any) -> Any:
        is_null = not node.style and node.value in ("", "~", "null")
        return None if is_null else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"`{key.value}` is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        mapping = super().construct_mapping(node, deep)
        for key, value in node.value:
            if key.value == "data_tests":
                mapping[key.value] = self._for_dbt(value)
        return mapping

    def _for_dbt(self, node: Any) -> Any:
        """A dbt macro needs its flags and numbers as such. `NO` and `007` still stay text."""
        if isinstance(node, yaml.MappingNode):
            return {str(key.value): self._for_dbt(value) for key, value in node.value}
        if isinstance(node, yaml.SequenceNode):
            return list(map(self._for_dbt, node.value))
        with suppress(ValueError):
            value = json.loads(node.value.lower())
            if not node.style and json.dumps(value) == node.value.lower():
                return value
        return self.construct_scalar(node)


def read_yaml(path: Path, shown: str) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_text(encoding="utf-8-sig"), _TextLoader)
    except UnicodeDecodeError:
        raise UsageError(f"{shown}: it is not UTF-8. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "flow" in (error.context or "") else error.problem_mark
        line = mark.line + 1 if mark else 1
        raise UsageError(f"{shown}, line {line}: {error.problem}. Mend the YAML.") from None
    except yaml.YAMLError:
        raise UsageError(f"{shown}: it holds control characters. Remove them.") from None
    if not isinstance(content, dict | None):
        raise UsageError(f"{shown}: expected lines of `key: value`.")
    return content or {}


def validated(model: type[Model], content: dict[str, Any], shown: str) -> Model:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        lines = [f"{shown}: {_explain(model, content, problem)}" for problem in error.errors()]
        raise UsageError("\n".join(dict.fromkeys(lines))) from None


def read_entity(path: Path, shown: str) -> EntitySchema:
    entity = validated(EntitySchema, read_yaml(path, shown), shown)
    if entity.entity_name != path.stem:
        raise UsageError(
            f"{shown}: `entity_name` is {entity.entity_name}. Rename the file or the entity "
            "so that they agree."
        )
    return entity


def _explain(model: type[BaseModel], content: Any, problem: ErrorDetails) -> str:
    place = _place(content, problem["loc"], problem["type"] == "missing")
    if problem["type"] == "extra_forbidden":
        schema = model.model_json_schema()
        parts = [schema, *schema.get("$defs", {}).values()]
        known = {key for part in parts for key in part.get("properties", {})} - {place[-1]}
        guess = get_close_matches(place[-1], known, n=1)
        cause = "unknown key. " + (f"Did you mean `{guess[0]}`?" if guess else "Remove it.")
    elif problem["type"] == "missing":
        cause = "this key is required. Add it."
    elif problem["type"] == "value_error":
        cause = problem["msg"].removeprefix("Value error, ").rstrip(".") + "."
    else:
        given = f", not `{problem['input']}`" if isinstance(problem["input"], str) else ""
        cause = f"{problem['msg'].replace('Input should', 'it should')}{given}."
    return ": ".join([*place, cause])


def _place(content: Any, location: tuple[int | str, ...], is_missing: bool) -> list[str]:
    """Follow pydantic's location through the file, naming fields instead of counting them."""
    place: list[str] = []
    for step in location:
        if isinstance(step, int) and isinstance(content, list):
            content = content[step]
            name = content.get("name") if isinstance(content, dict) else None
            place[-1] = f"field {name}" if name else f"{place[-1]} item {step + 1}"
        elif isinstance(content, dict) and (step in content or is_missing):
            content = content.get(step)
            place.append(str(step))
    return place
