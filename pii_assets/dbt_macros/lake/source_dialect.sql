{#- Turning the rows of an entity's `source_table` into the lake's JSON. -#}
{% macro source_dialect() %}
    {{ return(adapter.dispatch('source_dialect', 'dbt_shared')()) }}
{% endmacro %}

{% macro duckdb__source_dialect() %}
    {{ return({
        'json_row': 'cast(to_json(struct_pack({0})) as varchar)'.format,
        'member': '{0} := {1}'.format,
        'json_kind': 'lower(json_type(try_cast({0} as json)))'.format,
        'json_items': 'cast(try_cast(json_extract({0}, {1}) as json[]) as varchar[])'.format,
        'json_at': 'cast(json_extract({0}, {1}) as varchar)'.format,
        'numbered': 'select *, unnest({1}) as item, generate_subscripts({1}, 1) as place from {0}'.format,
        'microseconds': 'epoch_us({0})'.format,
    }) }}
{% endmacro %}

{% macro bigquery__source_dialect() %}
    {{ return({
        'json_row': 'to_json_string(struct({0}))'.format,
        'member': '{1} as {0}'.format,
        'json_kind': "json_type(safe.parse_json({0}, wide_number_mode => 'round'))".format,
        'json_items': 'json_query_array({0}, {1})'.format,
        'json_at': 'json_query({0}, {1})'.format,
        'numbered': 'select parent.*, item, place from {0} as parent, unnest({1}) as item with offset as place'.format,
        'microseconds': 'unix_micros({0})'.format,
    }) }}
{% endmacro %}
