{#- SQL for `|` and the pattern of one part of an identifier, or '' if the part is not worth finding.
    In the text, `_` glues the pieces of an amount or a date: see `pii_without_any_spelling`. -#}
{% macro pii_identifier_pattern(part, kind) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, literal = pii.sql_dialect(), pii.sql_literal -%}
    {#- `none` and `Leeds` are ordinary words. Where a number belongs, so is `not given`. -#}
    {%- set telling = '\\d|\\S \\S|[%s]' % pii.pii_letters().unspaced if kind in ('ADDRESS', 'PII') else '\\d' -%}
    {#- Regrouped, or within a date or an amount, a short number is some other number. -#}
    {%- set is_short = sql.matches(part, literal('^ *(?:\\d[ ./-]*){1,6}$')) -%}
    {%- set own_gaps = sql.replace_all('trim(%s)' % part, literal('\\D'), literal('_?[\\0]?_?')) -%}
    {%- set any_gaps = sql.replace_all(
        "replace(%s, '_', chr(28))" % part, literal('[ ./-]*([A-Za-z]+|[^ ./-])[ ./-]*'), literal('\\\\Q\\1\\\\E[ ./_-]*')
    ) -%}
    case
        when not {{ sql.matches(part, literal(telling)) }} then ''
        when {{ is_short }} then concat({{ literal('|\\b0*') }}, {{ own_gaps }}, {{ literal('\\b') }})
        else '|' || rtrim({{ any_gaps }}, '[ ./_-]*')
    end
{%- endmacro %}
