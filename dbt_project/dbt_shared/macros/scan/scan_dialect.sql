{#- The list operations that the detectors need. `map` and `let` take a value, a name and a body.
    The name starts with `_pii_`, as no field may, since it would hide that field from the body. -#}
{% macro scan_dialect() %}
    {{ return(adapter.dispatch('scan_dialect', 'dbt_shared')()) }}
{% endmacro %}

{#- DuckDB's own `array_to_string` would compute its list twice. -#}
{% macro duckdb__scan_dialect() %}
    {{ return({
        'let': 'list_transform([{0}], lambda {1}: {2})[1]'.format,
        'map': 'list_transform({0}, lambda {1}: {2})'.format,
        'any': '(len(list_filter({0}, lambda {1}: {2})) > 0)'.format,
        'count': 'len(list_filter({0}, lambda {1}: {2}))'.format,
        'sum': 'list_sum(list_transform(generate_series(1, {0}), lambda {1}: {2}))'.format,
        'join': "list_aggregate({0}, 'string_agg', '')".format,
        'has': 'list_contains({0}, {1})'.format,
        'json': 'cast(to_json({0}) as varchar)'.format,
        'character': 'chr(cast({0} as integer))'.format,
        'item': '{0}[{1}]'.format,
        'from_base64': 'try(decode(from_base64({0})))'.format,
        'decode': 'try(decode({0}))'.format,
    }) }}
{% endmacro %}

{% macro bigquery__scan_dialect() %}
    {{ return({
        'let': '(select {2} from unnest([{0}]) as {1})'.format,
        'map': 'array(select {2} from unnest({0}) as {1} with offset as {1}_at order by {1}_at)'.format,
        'any': 'exists(select 1 from unnest({0}) as {1} where {2})'.format,
        'count': '(select count(*) from unnest({0}) as {1} where {2})'.format,
        'sum': '(select sum({2}) from unnest(generate_array(1, {0})) as {1})'.format,
        'join': "array_to_string({0}, '')".format,
        'has': '({1} in unnest({0}))'.format,
        'json': 'to_json_string({0})'.format,
        'character': 'chr({0})'.format,
        'item': '{0}[safe_ordinal({1})]'.format,
        'from_base64': 'safe_cast(safe.from_base64({0}) as string)'.format,
        'decode': 'safe_cast({0} as string)'.format,
    }) }}
{% endmacro %}
