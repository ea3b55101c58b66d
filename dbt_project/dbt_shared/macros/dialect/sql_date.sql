{#- The UTC day of a date or time, or the ISO date that a text starts with; otherwise NULL. -#}
{% macro sql_date(column) %}
    {{ return(adapter.dispatch('sql_date', 'dbt_shared')(column)) }}
{% endmacro %}

{% macro duckdb__sql_date(column) %}
    {{ return((
        "case typeof({0}) when 'DATE' then try_cast({0} as date)"
        " when 'TIMESTAMP WITH TIME ZONE' then cast(timezone('UTC', try_cast({0} as timestamptz)) as date)"
        " else try_cast(regexp_extract(cast({0} as varchar), '^ *([0-9]{{4}}-[0-9][0-9]?-[0-9][0-9]?)', 1) as date) end"
    ).format(column)) }}
{% endmacro %}

{% macro bigquery__sql_date(column) %}
    {{ return(
        "safe_cast(regexp_extract(cast({0} as string), '^ *([0-9]{{4}}-[0-9][0-9]?-[0-9][0-9]?)') as date)".format(column)
    ) }}
{% endmacro %}
