{#- The day as written: a time of day and its zone are checked, then left out. -#}
{% macro read_date(column, day_first) %}
    {%- set pii = dbt_shared | default(context) -%}
    {% set sql = pii.type_dialect() %}
    {% set day -%}
        case when _d >= '0001' and {{ sql.matches('_d', pii.year_first_pattern()) }}
        then {{ sql.try_cast(sql.extract('_d', '^([-\\d]+)'), 'date') }} end
    {%- endset %}
    {% set slashed = "replace(replace(%s, '.', '/'), '-', '/')" % column %}
    {#- The first two cases are for speed only. -#}
    {% set value -%}
        case when {{ sql.matches(column, '^[1-9]\\d{3}-\\d\\d-\\d\\d$') }} then {{ sql.try_cast(column, 'date') }}
        when ({{ day_first }}) is not null and {{ sql.matches(column, '^\\d\\d?[-/.]\\d\\d?[-/.][1-9]\\d{3}$') }}
        then if({{ day_first }}, {{ sql.parse_date(slashed, '%d/%m/%Y') }}, {{ sql.parse_date(slashed, '%m/%d/%Y') }})
        else {{ sql.let(pii.year_first(column, day_first), '_d', day) }} end
    {%- endset %}
    {{ return(value) }}
{% endmacro %}
