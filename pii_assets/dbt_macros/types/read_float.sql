{% macro read_float(column, decimal_comma) %}
    {%- set pii = dbt_shared | default(context) -%}
    {% set sql = pii.type_dialect() %}
    {% set float = sql.try_cast('_n', sql.types.FLOAT) %}
    {#- A cast turns what is out of range into infinity or zero. -#}
    {% set in_range -%}
        case when abs({{ float }}) between 5e-324 and 1.7976931348623157e308
        or not {{ sql.matches('_n', '^[^eE]*[1-9]') }} then {{ float }} end
    {%- endset %}
    {% set value -%}
        case when {{ sql.matches(column, '^-?\\d{1,30}(?:\\.\\d{1,30})?$') }} and ({{ decimal_comma }}) is not true
        or lower({{ column }}) in ('inf', '-inf', 'infinity', '-infinity')
        then {{ sql.try_cast(column, sql.types.FLOAT) }}
        else {{ sql.let(pii.plain_number(column, decimal_comma), '_n', in_range) }} end
    {%- endset %}
    {{ return(value) }}
{% endmacro %}
