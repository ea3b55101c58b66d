{#- `tokens` gives some columns of a relation, and the place and token of each element of a list.
    `once` keeps DuckDB from moving a step that is meant for distinct words to every token.
    Up to `few_fields` are scrubbed each on its own; BigQuery would work out the shared steps again for each. -#}
{% macro text_dialect() %}
    {{ return(adapter.dispatch('text_dialect', 'dbt_shared')()) }}
{% endmacro %}

{% macro duckdb__text_dialect() %}
    {{ return({
        'tokens': 'select {0}, unnest(range(len(list))) as place, unnest(list) as token from (select {0}, {1} as list from {2})'.format,
        'digest': 'md5_number({0})'.format,
        'once': 'materialized',
        'few_fields': 10,
    }) }}
{% endmacro %}

{% macro bigquery__text_dialect() %}
    {{ return({
        'tokens': 'select {0}, place, token from {2} cross join unnest({1}) as token with offset as place'.format,
        'digest': 'md5({0})'.format,
        'once': '',
        'few_fields': 1,
    }) }}
{% endmacro %}
