{#-
    A value of any type as text, spelt as BigQuery spells it: 12.5, not 12.500000000.
    DuckDB settles `typeof` while planning, so only one branch runs.
-#}
{% macro sql_text(column) %}
    {{ return(adapter.dispatch('sql_text', 'dbt_shared')(column)) }}
{% endmacro %}

{% macro duckdb__sql_text(column) %}
    {{ return((
        "case when typeof({0}) similar to 'DEC.*|DOUBLE'"
        " then regexp_replace(cast({0} as varchar), '[.]0*$|([.][0-9]*?)0+$', '\\1')"
        " when typeof({0}) = 'TIMESTAMP'"
        " then regexp_replace(strftime(try_cast({0} as timestamp), '%c.%f'), '([.]000)?000$', '') || '+00'"
        " else cast({0} as varchar) end"
    ).format(column)) }}
{% endmacro %}

{% macro bigquery__sql_text(column) %}
    {{ return('cast(' ~ column ~ ' as string)') }}
{% endmacro %}
