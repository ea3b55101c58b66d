"""Estimate how long an entity's longest statement is on BigQuery, which takes at most 1 MB.

The figures are characters, rounded up. A test holds them against the real statements.
"""

from collections.abc import Iterator

from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.field import SchemaField
from pii_assets.schema.scrubbing import identifier_fields, name_fields, scrubbed_fields

LONGEST_STATEMENT = 1_024_000


def estimated_sizes(entity: EntitySchema) -> Iterator[tuple[int, str]]:
    """The size of each statement that grows with the fields, and what makes it grow."""
    fields, scrubbed = entity.fields, scrubbed_fields(entity)
    lengths = sorted(len(field.name) for field in fields)
    fakes = sum("FAKE" in treatment.masks for treatment in entity.treatments.values())
    columns = sum(220 + 5 * len(column.name) for column in entity.published)
    yield 40_000 + sum(map(_reading, fields)), "fields, or their names are too long"
    yield 80_000 + columns + 4_200 * fakes, "columns, above all those with FAKE"

    names = name_fields(entity)
    own = sum(1_400 + 20 * len(name) for name in (*names, *identifier_fields(entity)))
    scrubbing = (260_000 + own) * len({tuple(field.keep) for field in scrubbed})
    masks = 60_000 + columns + 150 * len(scrubbed) + 18_000 * min(fakes, 24)
    yield masks + scrubbing, "different lists of `keep`, or personal fields beside SCRUB"

    known = (len(entity.treatments) - len(scrubbed)) * (1_350 + lengths[-1])
    suspects = sum(600 + 6 * length for length in lengths[-200:])
    yield 10_000 + known + suspects + 470 * len(names) ** 2, "personal fields, above all names"


def _reading(field: SchemaField) -> int:
    """With room for one more spelling of its name, which a file's header may have."""
    paths = sum(90 + 2 * len(path) for path in (*field.paths, field.name))
    checks = (field.field_type != "STRING") * (205 + 4 * len(field.name))
    return 90 + 2 * len(field.name) + paths + checks + field.required * (75 + len(field.name))
