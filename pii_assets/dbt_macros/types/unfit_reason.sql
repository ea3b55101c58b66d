{#- Why read_as gave NULL for this text, and the entity key that would settle it. Holds no value. -#}
{% macro unfit_reason(column, field_type, day_first='null', decimal_comma='null', scale=9) %}
    {%- if not execute %}{{ return('') }}{% endif -%} {#- Parsing throws the SQL away. -#}
    {%- set pii = dbt_shared | default(context) -%}
    {% set sql = pii.type_dialect() %}
    {% set causes = [] %}
    {% if field_type in ('DATE', 'TIMESTAMP') %}
        {% set month = '(?:0?[1-9]|1[0-2])[-/.] ?' %}
        {% set past_12 = '(?:1[3-9]|2\\d|3[01])[-/.] ?' %}
        {% set order = 'set `date_order: DMY` or `MDY`' %}
        {% do causes.extend([
            ('(' ~ day_first ~ ') is null', '^' ~ month ~ month ~ '\\d{4}',
                'day and month could be either way round; ' ~ order),
            ('(' ~ day_first ~ ') is true', '^' ~ month ~ past_12 ~ '\\d{4}',
                'the month comes first, against the order in use; ' ~ order),
            ('(' ~ day_first ~ ') is false', '^' ~ past_12 ~ month ~ '\\d{4}',
                'the day comes first, against the order in use; ' ~ order),
            (none, '^\\d\\d?[-/. ]\\w+[-/. ]\\d\\d(?: |$)', 'the year has two digits; deliver four'),
            (none, ':\\d\\d[.,]\\d{6,}[1-9]', 'finer than a microsecond; declare it as STRING'),
        ]) %}
    {% elif field_type in ('INTEGER', 'NUMERIC', 'FLOAT') %}
        {% set mark = 'set `decimal_mark: ","` or `"."`' %}
        {% do causes.extend([
            ('(' ~ decimal_comma ~ ') is null', '^[-+−]?[1-9]\\d{0,2},\\d{3}$',
                'the comma could mark decimals or thousands; ' ~ mark),
            ('(' ~ decimal_comma ~ ') is true', '^[-+−]?[\\d,]*\\.(?:\\d\\d?|\\d{4,})$|^[-+−]?(?:0|[\\d,]{4,})\\.\\d+$',
                'a decimal point where a comma is in use; ' ~ mark),
            ('(' ~ decimal_comma ~ ') is false', '^[-+−]?[\\d.]*,(?:\\d\\d?|\\d{4,})$|^[-+−]?(?:0|[\\d.]{4,}),\\d+$',
                'a decimal comma where a point is in use; ' ~ mark),
        ]) %}
        {% if field_type == 'INTEGER' %}
            {% do causes.append(('(' ~ decimal_comma ~ ') is null', '^[-+−]?[1-9]\\d{0,2}\\.\\d{3}$',
                'the point could mark decimals or thousands; ' ~ mark)) %}
        {% elif field_type == 'NUMERIC' %}
            {% do causes.append((none, '^[-+−]?[\\d., ]*(?:[.,]\\d{%d,}[1-9]0*|\\d[eE]-\\d+)$' % scale,
                'more than ' ~ scale ~ ' decimal places; raise `scale` on the field')) %}
        {% endif %}
    {% endif %}
    {% set fallback = pii.sql_literal('bad type: not a valid ' ~ field_type) %}
    {% set reason -%}
        case {%- for condition, pattern, cause in causes %}
        when {{ condition ~ ' and ' if condition }}{{ sql.matches(column, pattern) }}
        then {{ pii.sql_literal('bad type: ' ~ cause) }}
        {%- endfor %} else {{ fallback }} end
    {%- endset %}
    {{ return(reason if causes else fallback) }}
{% endmacro %}
