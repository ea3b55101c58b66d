{#- `body`, in which `name` stands for `value`. Unlike `scan_dialect().let`, the value may read a table. -#}
{% macro sql_let(value, name, body) %}
    {{ return(adapter.dispatch('sql_let', 'dbt_shared')(value, name, body)) }}
{% endmacro %}

{#- DuckDB would compute the value again in each branch of a `case`. -#}
{% macro duckdb__sql_let(value, name, body) %}
    {{ return((dbt_shared | default(context)).scan_dialect().let(value, name, body)) }}
{% endmacro %}

{#- BigQuery may refuse a correlated subquery that reads a table. -#}
{% macro bigquery__sql_let(value, name, body) %}
    {{ return(modules.re.split('\\b%s\\b' % name, body) | join(value)) }}
{% endmacro %}
