{#- A query's rows, less any that cannot match the pattern in one of the text columns. For speed only. -#}
{% macro pii_suspect_rows(query, columns, pattern) %}
    {{ return(adapter.dispatch('pii_suspect_rows', 'dbt_shared')(query, columns, pattern)) }}
{% endmacro %}

{#- One search of a whole row is cheaper than one per cell. -#}
{% macro default__pii_suspect_rows(query, columns, pattern) %}
    {%- set pattern = (dbt_shared | default(context)).sql_literal(pattern) -%}
    select * from ({{ query }}) where regexp_matches(concat_ws(chr(10), {{ columns | join(', ') }}), {{ pattern }})
{%- endmacro %}

{% macro bigquery__pii_suspect_rows(query, columns, pattern) %}
    {{ return(query) }}
{% endmacro %}
