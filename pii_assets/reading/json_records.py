"""Turn JSON documents into rows. `documents` is a query for their `place` and `raw` text."""

import json

from pii_assets.reading.contract import NOT_A_RECORD, UnreadableFile
from pii_assets.reading.exact_numbers import LONG_DECIMAL, NOT_FINITE, quote_numbers
from pii_assets.reading.target import Target, literal

_PARSED = f"try(json({quote_numbers('raw', f'{LONG_DECIMAL}|{NOT_FINITE}')}))::varchar"
# What Kafka Connect writes after a delete, with and without schemas, and in a dump with keys.
_IS_TOMBSTONE = """(
    doc in ('null', '{"schema":null,"payload":null}')
    or case when contains(doc, '"key":{') and contains(doc, '"value":null')
        then json_type(doc, '$.key') = 'OBJECT' and json_type(doc, '$.value') = 'NULL'
    end is true
)"""


def append_documents(target: Target, documents: str, unit: str) -> int:
    """Append a row for each document. `unit`, "line" or "record", is for the messages."""
    return target.append(
        f"""
        select
            case when doc ^@ '{{' and not {_IS_TOMBSTONE} then doc else to_json(raw)::varchar
            end as content,
            case when doc is null then '{unit} ' || place || ' is not valid JSON'
                when {_IS_TOMBSTONE} then '{unit} ' || place || ' is null, {NOT_A_RECORD}'
                when not doc ^@ '{{' then '{unit} ' || place || ' is not a JSON object'
            end as problem
        from (select place, raw, {_PARSED} as doc from ({documents}))
        """
    )


def append_elements(target: Target, documents: str, unit: str, records: str) -> int:
    """Append a row for each element of the array at `records`, or for a document that lacks it."""
    keys = records.removesuffix("[]").split(".")
    path = "$" + "".join(f".{json.dumps(key, ensure_ascii=False)}" for key in keys)
    # A parse takes ten times a document's size until its statement ends, so each has its own.
    steps = [
        f"""select place, coalesce(doc, raw) as text, doc is not null as valid
            from (select place, raw, {_PARSED} as doc from ({documents}))""",
        f"""select *, case when valid then json_extract(text, {literal(path + "[*]")}) end as items
            from json_split""",
        f"""select place, valid, items, case when len(items) > 0
                then nullif(json_remove(text, {literal(path)})::varchar, '{{}}') else text
                end as rest
            from json_split""",
    ]
    try:
        for step in steps:
            target.db.execute(f"create or replace temp table json_split as {step}")
        found = f"""case when not valid then false when len(items) > 0 then true
            else json_type(rest, {literal(path)}) is not distinct from 'ARRAY' end"""
        if target.one(f"select bool_or({found}) from json_split")[0] is False:
            raise UnreadableFile(
                "it has no array at the path that `records` names in the entity file. Correct the "
                "path, or remove the key if the records are at the top."
            )
        return target.append(_rows(found, unit))
    finally:
        target.db.execute("drop table if exists temp.json_split")


def _rows(found: str, unit: str) -> str:
    within = "'line ' || place || ', record '" if unit == "line" else "'record '"
    return f"""
        select
            case when found and item ^@ '{{' then item else to_json(item)::varchar end as content,
            case when not valid then '{unit} ' || place || ' is not valid JSON'
                when not found then '{unit} ' || place || ' has no array at `records`'
                when not item ^@ '{{' then {within} || number || ' is not a JSON object'
            end as problem,
            envelope
        from (
            select place, valid, found,
                coalesce(unnest(parts), 'null') as item,
                generate_subscripts(parts, 1) as number,
                unnest(if(len(items) > 0, [rest], [])) as envelope
            from (
                select *, {found} as found, if(found, items::varchar[], [rest]) as parts
                from json_split
            )
        )
    """
