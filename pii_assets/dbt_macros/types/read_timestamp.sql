{#- In UTC. Only strict ISO is left to the warehouses' casts, which disagree about the rest. -#}
{% macro read_timestamp(column, day_first) %}
    {%- set pii = dbt_shared | default(context) -%}
    {% set sql = pii.type_dialect() %}
    {% set clean = '^[12]\\d{3}-\\d\\d-\\d\\d[T ](?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d{1,6})?' %}
    {% set offset = '[-+](?:0\\d|1[0-3])(?::[0-5]\\d)?$' %}
    {% set local -%}
        {{ sql.extract('_d', '^([-\\d]+)') }} || ' ' || coalesce({{ sql.extract('_d', '(\\d+:\\d\\d)') }}, '0:00')
        || coalesce(replace({{ sql.extract('_d', ':\\d\\d(:\\d\\d(?:[.,]\\d{1,6})?)') }}, ',', '.'), ':00')
    {%- endset %}
    {% set hours = sql.try_cast(sql.extract('_d', ':.*[-+](\\d\\d)'), sql.types.INTEGER) %}
    {% set minutes = sql.try_cast(sql.extract('_d', ':.*[-+]\\d\\d:?(\\d\\d)'), sql.types.INTEGER) %}
    {% set micros -%}
        case when _d >= '0001' and {{ sql.matches('_d', pii.year_first_pattern()) }}
        and not {{ sql.matches('_d', ':\\d\\d[.,]\\d{6,}[1-9]') }}
        then {{ sql.to_micros(sql.try_cast(local, 'timestamp')) }} + 60000000 * (
        if(_d like '%pm%', 720, 0) - if({{ sql.matches('_d', '[t ,]12:.*[ap]m') }}, 720, 0)
        + if(_d like '%:%-%', 1, -1) * (60 * coalesce({{ hours }}, 0) + coalesce({{ minutes }}, 0))) end
    {%- endset %}
    {#- The years 1 to 9999. -#}
    {% set in_range -%}
        case when _u between -62135596800000000 and 253402300799999999 then {{ sql.from_micros('_u') }} end
    {%- endset %}
    {% set value -%}
        case when {{ sql.matches(column, clean ~ 'Z?$') }} then {{ sql.try_cast(column, 'timestamp') }}
        when {{ sql.matches(column, clean ~ offset) }} then {{ sql.utc(column) }}
        else {{ sql.let(sql.let(pii.year_first(column, day_first), '_d', micros), '_u', in_range) }} end
    {%- endset %}
    {{ return(value) }}
{% endmacro %}
