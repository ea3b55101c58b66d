"""Find the places that JSON records in the warehouse have, for the header checks."""

from collections import defaultdict
from datetime import date

from pii_assets.reading import create_records_table
from pii_assets.schema.paths import Steps
from pii_assets.warehouse.base import Warehouse, local_rows

SHAPES_PER_KEY = 20
MOST_SAMPLES = 50_000
_STRING = r'"(?:[^"\\]|\\.)*"'
_KEY = rf"{_STRING}\s*:"
_KEY_OR_VALUE = rf"({_KEY})|{_STRING}|[^\[\]{{}}\"]+"
_SAMPLES = "source_samples"


def samples_of(warehouse: Warehouse, rows: str) -> dict[date, list[str]]:
    """For every key of every day, a record of each of the fullest shapes that have it."""
    literal = warehouse.literal
    shape = warehouse.sql["replace_all"]("content", literal(_KEY_OR_VALUE), literal(r"\1"))
    shapes = f"""(
        select ingest_date, {shape} as shape, min(content) as example
        from {rows} where _reason is null group by 1, 2
    )"""
    keys = f"regexp_extract_all(shape, {literal(_KEY)})"
    samples = defaultdict(list)
    for day, example in warehouse.rows(
        f"""
        select distinct ingest_date, example
        from ({warehouse.macros.lake_dialect()["with_elements"](shapes, "name", keys)})
        where name is not null
        qualify dense_rank() over (
            partition by ingest_date, name order by length(shape) desc, shape
        ) <= {SHAPES_PER_KEY}
        order by 1, 2 limit {MOST_SAMPLES}
        """
    ):
        samples[day].append(example)
    return samples


def places_in(warehouse: Warehouse, samples: list[str]) -> tuple[Steps, ...]:
    """The paths that these sample records have, found by the same code as for a file."""
    from pii_assets.reading.json_paths import find_paths
    from pii_assets.reading.target import Target

    create_records_table(warehouse.local, _SAMPLES)
    try:
        target = Target(warehouse.local, _SAMPLES, 0)
        texts = local_rows({"text": "STRING"}, ([sample] for sample in samples))
        target.append(f"select json(text)::varchar as content from ({texts})")
        return tuple(map(tuple, find_paths(target)))
    finally:
        warehouse.local.execute(f"drop table {_SAMPLES}")
