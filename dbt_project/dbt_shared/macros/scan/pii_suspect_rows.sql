{#- A query's rows, less those with no suspect in any of the text columns. For speed only. -#}
{% macro pii_suspect_rows(query, columns) %}
    {{ return(adapter.dispatch('pii_suspect_rows', 'dbt_shared')(query, columns)) }}
{% endmacro %}

{#- One search of a whole row is cheaper than one per cell. -#}
{% macro duckdb__pii_suspect_rows(query, columns) %}
    {%- set row = 'concat_ws(chr(10), %s)' % columns | join(', ') -%}
    select * from ({{ query }}) where {{ (dbt_shared | default(context)).pii_is_suspect(row) }}
{%- endmacro %}

{% macro bigquery__pii_suspect_rows(query, columns) %}
    {{ return(query) }}
{% endmacro %}
