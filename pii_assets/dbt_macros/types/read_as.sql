{#- Trimmed text as a value of `field_type`, or NULL if it does not fit. Never raises or guesses.
    `day_first` and `decimal_comma` are SQL booleans (no subqueries), NULL when unknown. -#}
{% macro read_as(column, field_type, day_first='null', decimal_comma='null', scale=9) %}
    {%- if not execute %}{{ return('') }}{% endif -%} {#- Parsing throws the SQL away. -#}
    {%- set pii = dbt_shared | default(context) -%}
    {% if field_type == 'STRING' %}
        {{ return(column) }}
    {% elif field_type == 'INTEGER' %}
        {{ return(pii.read_integer(column, decimal_comma)) }}
    {% elif field_type == 'NUMERIC' %}
        {{ return(pii.read_numeric(column, decimal_comma, scale)) }}
    {% elif field_type == 'FLOAT' %}
        {{ return(pii.read_float(column, decimal_comma)) }}
    {% elif field_type == 'BOOLEAN' %}
        {{ return(pii.read_boolean(column)) }}
    {% elif field_type == 'DATE' %}
        {{ return(pii.read_date(column, day_first)) }}
    {% elif field_type == 'TIMESTAMP' %}
        {{ return(pii.read_timestamp(column, day_first)) }}
    {% endif %}
    {{ exceptions.raise_compiler_error('read_as: unknown field type ' ~ field_type) }}
{% endmacro %}
