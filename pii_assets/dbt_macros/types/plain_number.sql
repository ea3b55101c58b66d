{#- A number as people write it, as text that a cast understands: -1234.5e6. Else NULL. -#}
{% macro plain_number(column, decimal_comma) %}
    {%- set pii = dbt_shared | default(context) -%}
    {% set sql = pii.type_dialect() %}
    {% set spaces = ' \\x27\\xa0\\x{202f}’' %}
    {% set number = '^[-+]?(?:(?:\\d+|[1-9]\\d{0,2}(?:(?:(?:G\\d\\d)*G\\d{3})|(?:[GS]\\d{3})+))'
        ~ '(?:M\\d*)?|M\\d+)(?:[eE][-+]?\\d{1,3})?$' %}
    {% set with_point = number.replace('G', ',').replace('M', '\\.').replace('S', spaces) %}
    {% set with_comma = number.replace('(?:(?:G\\d\\d)*G\\d{3})|', '')
        .replace('G', '.').replace('M', ',').replace('S', spaces) %}
    {% set either_way = sql.matches('_s', '^\\D?[1-9]\\d{0,2},\\d{3}(?:[eE]|$)') %}
    {#- Accountants write (12.50) and 12.50- for -12.50. -#}
    {% set signed = sql.replace(column, '^(?:\\((.+)\\)|(.+)-|−(.+))$', '-\\1\\2\\3') %}
    {% set text -%}
        {#- The warehouses' casts disagree about a very long number with an exponent. -#}
        case when {{ sql.matches('_s', '[^eE]{24}[eE]') }} then null
        when not coalesce({{ decimal_comma }}, {{ either_way }}) and {{ sql.matches('_s', with_point) }}
        then {{ sql.remove('_s', '[^-\\d.eE]') }}
        when coalesce({{ decimal_comma }}, not {{ either_way }}) and {{ sql.matches('_s', with_comma) }}
        then replace({{ sql.remove('_s', '[^-\\d,eE]') }}, ',', '.')
        end
    {%- endset %}
    {{ return(sql.let(signed, '_s', text)) }}
{% endmacro %}
