{#- Any text as a quoted column name. -#}
{% macro sql_name(name) %}
    {{ return(adapter.dispatch('sql_name', 'dbt_shared')(name)) }}
{% endmacro %}

{% macro duckdb__sql_name(name) %}
    {{ return('"' ~ name.replace('"', '""') ~ '"') }}
{% endmacro %}

{% macro bigquery__sql_name(name) %}
    {{ return('`' ~ name.replace('\\', '\\\\').replace('`', '\\`') ~ '`') }}
{% endmacro %}
