{#- Reading JSON, which the warehouses spell differently. A path is a list of keys.
    `repeated` gives the values that come twice or more; DuckDB sorts in under half the time it groups;
    with `<=`, no rows is proof of no repeats even if the sorted order were lost. -#}
{% macro lake_dialect() %}
    {{ return(adapter.dispatch('lake_dialect', 'dbt_shared')()) }}
{% endmacro %}

{% macro duckdb__lake_dialect() %}
    {{ return({
        'digest': 'hash({0})'.format,
        'repeated': 'from (select {0} as item from {1} order by 1) qualify item <= lag(item) over ()'.format,
        'array': 'nullif(try_cast(json_extract({0}, {1}) as json[]), [])'.format,
        'with_elements': 'select *, unnest(coalesce({2}, [null])) as {1} from {0}'.format,
        'texts': 'json_extract_string({0}, [{1}])'.format,
        'text': '{0}[{1}]'.format,
        'json_text': 'cast({0} as varchar)'.format,
        'joined': 'concat({0})'.format,
        'partitioned': ''.format,
        'without': 'exclude ({0})'.format,
    }) }}
{% endmacro %}

{% macro bigquery__lake_dialect() %}
    {{ return({
        'digest': 'farm_fingerprint(to_json_string(struct({0})))'.format,
        'repeated': 'select {0} from {1} group by 1 having count(*) > 1'.format,
        'array': 'if(array_length(json_query_array({0}, {1})) > 0, json_query_array({0}, {1}), null)'.format,
        'with_elements': 'select parent.*, {1} from {0} as parent left join unnest(coalesce({2})) as {1}'.format,
        'texts': '{0}'.format,
        'text': "coalesce(json_value({0}, {2}), nullif(json_query({0}, {2}), 'null'))".format,
        'json_text': "nullif(to_json_string({0}), 'null')".format,
        'joined': "array_to_string([{0}], '')".format,
        'partitioned': 'partition by {0}'.format,
        'without': 'except ({0})'.format,
    }) }}
{% endmacro %}

{% macro json_path(keys) %}
    {%- set pii = dbt_shared | default(context) -%}
    {{ return(pii.sql_literal(adapter.dispatch('json_path', 'dbt_shared')(keys) if keys else '$')) }}
{% endmacro %}

{% macro duckdb__json_path(keys) -%}
    {%- for key in keys %}/{{ key.replace('~', '~0').replace('/', '~1') }}{% endfor -%}
{%- endmacro %}

{% macro bigquery__json_path(keys) -%}
    ${%- for key in keys %}."{{ key.replace('\\', '\\\\').replace('"', '\\"') }}"{% endfor -%}
{%- endmacro %}
