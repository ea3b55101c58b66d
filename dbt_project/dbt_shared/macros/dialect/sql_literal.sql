{#- Any text as a string literal, so that it stays text. -#}
{% macro sql_literal(text) %}
    {{ return(adapter.dispatch('sql_literal', 'dbt_shared')(text | string)) }}
{% endmacro %}

{% macro duckdb__sql_literal(text) %}
    {{ return("'" ~ text.replace("'", "''") ~ "'") }}
{% endmacro %}

{% macro bigquery__sql_literal(text) %}
    {% set escaped = text.replace('\\', '\\\\').replace("'", "\\'") %}
    {{ return("'" ~ escaped.replace('\n', '\\n').replace('\r', '\\r') ~ "'") }}
{% endmacro %}
