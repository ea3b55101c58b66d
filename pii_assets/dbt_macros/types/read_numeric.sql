{% macro read_numeric(column, decimal_comma, scale) %}
    {%- set pii = dbt_shared | default(context) -%}
    {% set sql = pii.type_dialect() %}
    {% set decimal = sql.decimal if scale <= 9 else sql.wide_decimal %}
    {#- BigQuery's NUMERIC has room for 29 digits before the point, whatever the scale. -#}
    {% set whole_digits = [38 - scale, 29] | min %}
    {% set whole = '^-?\\d{1,%d}' % whole_digits if whole_digits else '^0' %}
    {% set fraction = '(?:\\.\\d{1,%d})?' % scale if scale else '' %}
    {% set before = sql.try_cast('_n', sql.types.FLOAT) %}
    {% set after = sql.try_cast(sql.text(decimal('_n', scale)), sql.types.FLOAT) %}
    {#- Doubles tell any two numbers of 15 digits apart. Past that, a tiny change is float noise. -#}
    {% set exact -%}
        case when abs({{ before }}) >= 1e{{ whole_digits }} then null
        when {{ before }} = 0 and {{ sql.matches('_n', '^[^eE]*[1-9]') }} then null
        when abs({{ before }} - {{ after }})
        <= if({{ sql.matches('_n', '[1-9](?:\\.?\\d){14,}\\.?[1-9]') }}, 1e-15, 0) * abs({{ before }})
        then {{ decimal('_n', scale) }} end
    {%- endset %}
    {% set value -%}
        case when {{ sql.matches(column, whole ~ fraction ~ '$') }} and ({{ decimal_comma }}) is not true
        then {{ decimal(column, scale) }}
        else {{ sql.let(pii.plain_number(column, decimal_comma), '_n', exact) }} end
    {%- endset %}
    {{ return(value) }}
{% endmacro %}
