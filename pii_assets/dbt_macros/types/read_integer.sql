{% macro read_integer(column, decimal_comma) %}
    {%- set pii = dbt_shared | default(context) -%}
    {% set sql = pii.type_dialect() %}
    {% set plain = sql.try_cast(column, sql.types.INTEGER) %}
    {% set whole = sql.try_cast(sql.decimal('_n', 9), sql.types.INTEGER) %}
    {#- Casts round, so the significant digits must be the same before and after. -#}
    {% set exact -%}
        case when trim({{ sql.remove('_n', '[eE].*|\\D') }}, '0') = trim({{ sql.text(whole) }}, '-0')
        then {{ whole }} end
    {%- endset %}
    {% set value -%}
        case when {{ sql.text(plain) }} = {{ column }} then {{ plain }}
        {#- In a column of whole numbers, 1.000 is as likely a thousand as it is one. #}
        when ({{ decimal_comma }}) is null and {{ sql.matches(column, '^\\D?[1-9]\\d{0,2}\\.000\\D?$') }} then null
        else {{ sql.let(pii.plain_number(column, decimal_comma), '_n', exact) }} end
    {%- endset %}
    {{ return(value) }}
{% endmacro %}
