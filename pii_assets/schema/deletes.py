"""Which records say that their key was deleted."""

from typing import Self

from pydantic import TypeAdapter, ValidationError, model_validator

from pii_assets.schema.field import SchemaField, Strict

DELETED = "_deleted"
"""The column that marks those records, in `datapool_pii` and in the datapool."""
_VALUE_TYPES: dict[str, type] = {"STRING": str, "INTEGER": int, "BOOLEAN": bool}


class DeletedWhen(Strict):
    """A record that matches ends its key, until a newer record brings the key back."""

    field: str
    values: list[str | bool] = []
    """In any case of letters. Left out, any value counts but false, 0 and placeholder dates."""
    truncate_values: list[str | bool] = []
    """A record with one of these, and no key, ends every key."""

    @model_validator(mode="after")
    def _deletes_are_named_too(self) -> Self:
        if self.truncate_values and not self.values:
            raise ValueError("`truncate_values` needs `values` beside it; add them")
        return self


def typed_values(field: SchemaField, values: list[str | bool]) -> list[object]:
    """Return the values of `deleted_when` in the field's type."""
    if values and field.field_type not in _VALUE_TYPES:
        raise ValueError(
            f"`deleted_when` cannot compare a {field.field_type} with `values`; leave them out, "
            f"and a record is a delete when its {field.name} is set"
        )
    try:
        kind = _VALUE_TYPES.get(field.field_type, str)
        return [TypeAdapter(kind).validate_python(str(value).lower()) for value in values]
    except ValidationError:
        raise ValueError(
            f"`deleted_when` has a value that is no {field.field_type}, as {field.name} is; mend it"
        ) from None
