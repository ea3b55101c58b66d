"""GoogleSQL as DuckDB's SQL, in place of the emulator's own translation.

That one parses each statement twenty times, and gets JSON paths, arrays and NUMERIC wrong. Whether
the SQL is valid on BigQuery is ZetaSQL's to say, not this file's.
"""

import sqlglot
from sqlglot import exp

MACROS = [
    "bq_json_value(j, p) as "
    "if(json_type(j, p) in ('OBJECT', 'ARRAY'), null, json_extract_string(j, p))",
    "bq_json_query(j, p) as json_extract(j, p)::varchar",
    "bq_json_array(j, p) as "
    "if(json_type(j, p) = 'ARRAY', json_extract(j, p)::json[]::varchar[], null)",
    "bq_json_type(j) as lower(json_type(j))",
    "bq_parse_json(text) as try_cast(text as json)",
    "safe_convert_bytes_to_string(bytes) as decode(bytes)",
    "bq_fingerprint(x) as (hash(x) >> 1)::bigint",
]


def to_duckdb(sql, project):
    """One statement may become several."""
    [tree] = sqlglot.parse(sql, read="bigquery")
    for node in reversed(list(tree.walk())):  # children first
        if (mended := _mended(node, project)) is not None:
            node.replace(mended)
    if tree.find(exp.AlterSet):  # dbt sets a seed's options, which DuckDB does not have
        return "select 1"
    statements = [tree]
    if isinstance(tree, exp.Alter):
        statements = [exp.Alter(this=tree.this, kind="TABLE", actions=[a]) for a in tree.actions]
    return ";".join(
        s.sql("duckdb", unsupported_level=sqlglot.ErrorLevel.IGNORE) for s in statements
    )


def _call(name, *arguments):
    return exp.Anonymous(this=name, expressions=list(arguments))


def _mended(node, project):
    match node:
        case exp.Table() if node.db:
            node.set("db", exp.to_identifier(f"{node.catalog or project}__{node.db}", quoted=True))
            node.set("catalog", None)
        case exp.DataType(this=exp.DataType.Type.DECIMAL) if not node.expressions:
            return exp.DataType.build("decimal(38, 9)")
        case exp.JSONExtractScalar():
            return _call("bq_json_value", node.this, node.expression)
        case exp.JSONExtractArray():
            return _call("bq_json_array", node.this, node.expression)
        case exp.JSONExtract():
            return _call("bq_json_query", node.this, node.expression)
        case exp.JSONType():
            return _call("bq_json_type", node.this)
        case exp.SafeFunc(this=exp.StrToDate() as parse):
            return _call("try", parse)
        case exp.SafeFunc(this=exp.ParseJSON() as parse):
            return _call("bq_parse_json", parse.this)
        case exp.In() if array := node.args.get("unnest"):
            return _call("list_contains", array.expressions[0], node.this)
        case exp.Chr():
            return _call("chr", exp.cast(node.expressions[0], "int"))
        case exp.TryCast(this=exp.Unhex()):
            return _call("try", _call("decode", node.this))
        case exp.TryCast(this=exp.SafeFunc(this=exp.FromBase64() as decoded)):
            return _call("try", _call("decode", decoded))
        case exp.Normalize():
            return _call("nfc_normalize", node.this)
        case exp.DateTrunc() | exp.DateAdd():
            return exp.cast(node.copy(), "date")
        case exp.CountIf():
            return exp.Count(this=_call("nullif", node.this, exp.false()))
        case exp.FarmFingerprint():
            return _call("bq_fingerprint", *node.expressions)
        case exp.Array(expressions=[exp.Select() as select]) if _array_of(select):
            return _as_list(select, select.expressions[0])
        case exp.Exists(this=exp.Select() as select) if _array_of(select):
            return exp.paren(exp.GT(this=_call("len", _as_list(select)), expression=exp.convert(0)))
        case exp.Subquery(this=exp.Select() as select) if _array_of(select):
            item = select.expressions[0]
            if isinstance(item, exp.Count):
                return _call("len", _as_list(select))
            if isinstance(item, exp.Sum):
                return _call("list_sum", _as_list(select, item.this))
            if isinstance(_array_of(select).expressions[0], exp.Array):
                return _call("list_first", _as_list(select, item))
    return None


def _array_of(select):
    source = select.args.get("from_")
    return source.this if source and isinstance(source.this, exp.Unnest) else None


def _as_list(select, item=None):
    """DuckDB cannot nest correlated subqueries as deep as the scan does; lambdas it can."""
    array = _array_of(select)
    values, names = array.expressions[0], array.args["alias"].columns
    if where := select.args.get("where"):
        values = _call("list_filter", values, _lambda(names, where.this))
    return _call("list_transform", values, _lambda(names, item)) if item else values


def _lambda(names, body):
    return exp.Lambda(this=body, expressions=[name.copy() for name in names], colon=True)
