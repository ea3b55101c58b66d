{#- Text that starts with a date, rewritten to start with year-month-day. Else NULL. -#}
{% macro year_first(column, day_first) %}
    {%- set pii = dbt_shared | default(context) -%}
    {% set sql = pii.type_dialect() %}
    {% set months = 'jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?'
        ~ '|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?' %}
    {% set weekday = '^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?,? +' %}
    {% set year_last = '^(\\d\\d?)[-/.] ?(\\d\\d?)[-/.] ?(\\d{4})(?:[t ,]|$)' %}
    {% set first = sql.try_cast(sql.extract('_t', '^(\\d+)'), sql.types.INTEGER) %}
    {% set second = sql.try_cast(sql.extract('_t', '^\\d+\\D+(\\d+)'), sql.types.INTEGER) %}
    {% set named = '^(?:(\\d\\d?)(?:st|nd|rd|th|\\.)?[-/ ]?[a-z]+\\.?,?[-/ ]?'
        ~ '|[a-z]+\\.?[-/ ]+(\\d\\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ]))(\\d{4})(?:[t ,]|$)' %}
    {% set month = sql.extract('_t', '^(?:\\d+(?:st|nd|rd|th)?\\W*)?(' ~ months ~ ')[^a-z]') %}
    {% set month_number = "ceil(strpos('janfebmaraprmayjunjulaugsepoctnovdec', substr("
        ~ month ~ ', 1, 3)) / 3)' %}
    {% set rewritten -%}
        case when {{ sql.matches('_t', '^\\d{4}') }}
        then {{ sql.replace('_t', '^(\\d{4})(?:[/.](\\d\\d?)[/.](\\d\\d?)|(\\d\\d)(\\d\\d))', '\\1-\\2\\4-\\3\\5') }}
        when {{ sql.matches('_t', year_last) }}
        then case coalesce({{ day_first }}, if(greatest({{ first }}, {{ second }}) > 12
        or {{ first }} = {{ second }}, {{ first }} > 12, null))
        when true then {{ sql.replace('_t', year_last, '\\3-\\2-\\1 ') }}
        when false then {{ sql.replace('_t', year_last, '\\3-\\1-\\2 ') }} end
        else replace({{ sql.replace('_t', named, '\\3-M-\\1\\2 ') }}, 'M',
        {{ sql.text(sql.try_cast(month_number, sql.types.INTEGER)) }}) end
    {%- endset %}
    {% set text = sql.remove('lower(' ~ column ~ ')', weekday) %}
    {#- Apr 25 10:30:00 2026, then 2026-Apr-25, then 20260425T103000. -#}
    {% set text = sql.replace(text, '^([a-z]+ +\\d+) (\\d\\d:.*) (\\d{4})$', '\\1 \\3 \\2') %}
    {% set text = sql.replace(text, '^(\\d{4})[-/ ]([a-z]+)[-/ ](\\d\\d?)', '\\3 \\2 \\1') %}
    {% set text = sql.replace(text, '^(\\d{8}t\\d\\d)(\\d\\d)(\\d\\d)', '\\1:\\2:\\3') %}
    {#- GMT+1 is GMT+01. -#}
    {% set text = sql.replace(text, '((?:gmt|utc)[-+])(\\d(?::\\d\\d)?)$', '\\10\\2') %}
    {{ return(sql.let(text, '_t', rewritten)) }}
{% endmacro %}

{#- What year_first returns for a valid date, with or without a time of day and a zone. -#}
{% macro year_first_pattern() %}
    {% set seconds = '(?::[0-5]\\d(?:[.,]\\d+)?)?' %}
    {% set time = '(?:[01]?\\d|2[0-3]):[0-5]\\d' ~ seconds
        ~ '|(?:0?[1-9]|1[0-2]):[0-5]\\d' ~ seconds ~ '[ \\x{202f}]?[ap]m' %}
    {% set zone = ' ?(?:z|utc|gmt)?(?:[-+](?:0\\d|1[0-4])(?::?[0-5]\\d)?)?' %}
    {{ return('^\\d{4}-\\d\\d?-\\d\\d?(?: |[t ,]+(?:' ~ time ~ ')' ~ zone ~ ')?$') }}
{% endmacro %}
