"""What is known of each column of a table, and the labels that follow from it."""

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from pydantic import BaseModel

from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.published import PublishedColumn
from pii_assets.schema.quasi_identifiers import quasi_columns
from pii_assets.warehouse.tables import LAKE, MARTS, PII, POOL, Labels, TableId

READABLE = "NONE"
"""The mask of PII that is not masked."""
QUALITY = {LAKE: "raw", PII: "bronze", POOL: "silver", MARTS: "gold"}
Reach = Literal["day", "snapshot", "history"]
"""Which days of an input a day is built from: the same, the latest delivered, or all up to it."""


def wider(one: Reach, other: Reach) -> Reach:
    return max(one, other, key=get_args(Reach).index)


class ColumnFacts(BaseModel):
    name: str
    type: str = ""
    description: str = ""
    kind: str | None = None
    risk: str | None = None
    mask: str | None = None
    per_person: bool = False
    """A key, a token or a masked value: it stands for one person, not for a group."""
    allow: dict[str, str] = {}
    origins: list[tuple[str, str, str]] = []
    """The generated columns that it is made from, each as layer, entity and name."""
    inputs: list[tuple[str, str, str]] = []
    """Of a hand-written model: the columns that it reads directly, named in the same way."""
    looked_up_by: list[tuple[str, str, str]] = []
    """The generated columns that picked its value from a table about nobody, such as a seed."""
    field: str = ""
    is_expression: bool = False
    is_quasi: bool = False
    """A quasi-identifier, or made from one."""
    is_quasi_by_default: bool = False
    """It would be one if no table had a list of its own."""
    has_fakes: bool = False
    """It may hold what FAKE has made, which the gate then leaves out of its scan."""

    @property
    def is_readable(self) -> bool:
        return self.mask == READABLE


class Person(BaseModel):
    """One way in which a table's rows are about people."""

    columns: list[str] = []
    """Those that together identify the person; none if the table does not show who it is."""
    one_row_per: list[str] | None = None
    """With these columns and the day, a person is in one row at most. None: in any number."""
    counts: list[str] = []
    """The columns that count such people."""
    unproven: list[str] = []
    """The entities whose records must be shown to be different people."""


class Grain(BaseModel):
    """What a row of a table stands for."""

    key: list[str] | None = None
    """No two rows of a day agree in these."""
    people: list[Person] = []
    is_summary: bool = False
    """Each row is about a group."""
    has_totals: bool = False
    """Some figure covers the people of several rows."""
    drops_groups: bool = False


RAW_CONTENT = ColumnFacts(
    name="content",
    type="STRING",
    description="A record as it was delivered, in JSON.",
    kind="PII",
    risk="CRITICAL",
    mask=READABLE,
)


def raw_facts(entity: EntitySchema, person_keys: set[str]) -> list[ColumnFacts]:
    quasi, by_default = (
        {c.field.name for c in entity.published if c.name in names}
        for names in (entity.quasi_columns, quasi_columns(entity.published, None))
    )
    return [
        ColumnFacts(
            name=field.name,
            type=field.field_type,
            description=field.description,
            kind=treatment and treatment.kind,
            risk=treatment and treatment.risk,
            mask=treatment and READABLE,
            per_person=bool(treatment) or field.name in person_keys,
            allow=entity.allowances(field),
            origins=[(PII, entity.entity_name, field.name)],
            is_quasi=field.name in quasi and not is_distinct,
            is_quasi_by_default=field.name in by_default and not is_distinct,
        )
        for field in entity.fields
        for treatment in [entity.treatments.get(field.name)]
        for is_distinct in [treatment and treatment.rules.distinct]
    ]


def masked_facts(entity: EntitySchema, person_keys: set[str], env: str) -> list[ColumnFacts]:
    by_default = quasi_columns(entity.published, None)
    return [
        ColumnFacts(
            name=column.name,
            type=_type_of(column),
            description=column.field.description if column.is_distinct else "",
            kind=column.treatment and column.treatment.kind,
            risk=column.treatment and column.treatment.risk,
            mask=column.treatment and column.treatment.mask_in(env),
            per_person=column.is_per_person
            or (column.is_distinct and column.field.name in person_keys),
            allow=entity.allowances(column.field),
            origins=[(POOL, entity.entity_name, column.name)],
            field=column.field.name,
            is_expression=bool(column.expression),
            is_quasi=column.name in entity.quasi_columns,
            is_quasi_by_default=column.name in by_default,
            has_fakes=bool(column.treatment and column.treatment.mask == "FAKE"),
        )
        for column in entity.published
    ]


def _type_of(column: PublishedColumn) -> str:
    if column.treatment and not column.is_added:
        return column.treatment.rules.column_type(column.field.field_type)
    if not column.rule:
        return column.field.field_type
    if column.rule["type"] == "DATE_PARTS" and not column.name.endswith("_day_name"):
        return "INTEGER"
    return "" if column.rule["type"] == "EXPRESSION" else "STRING"


def names_by_origin(facts: Iterable[ColumnFacts]) -> dict[tuple[str, str, str], str]:
    """The columns that are made from one generated column alone. Of several, the last counts."""
    return {column.origins[0]: column.name for column in facts if len(column.origins) == 1}


def labels_of(
    table: TableId, description: str, facts: Sequence[ColumnFacts], about_people: bool
) -> Labels:
    readable = [column for column in facts if column.is_readable]
    names = ",".join(column.name for column in readable)
    if readable:
        status = f"CONTAINS PII: {names}"
    else:
        status = "PSEUDONYMISED" if about_people and table.layer != MARTS else "NO PII"
    return Labels(
        comment=f"{status}. {description}".strip(),
        properties={
            "quality": QUALITY[table.layer],
            "contains_pii": str(bool(readable)).lower(),
            "pii_columns": names,
        },
        column_comments={column.name: column_comment(column) for column in facts},
        raw_columns={c.name: (c.kind or "", c.risk or "") for c in readable},
    )


def column_comment(column: ColumnFacts) -> str:
    if not column.kind:
        return column.description
    state = "readable" if column.is_readable else f"masked: {column.mask}"
    return f"[PII: {column.kind} - {column.risk}] {state}. {column.description}".strip()
