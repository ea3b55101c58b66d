{#- Text with the row's identifiers replaced; `own` comes from `pii_identifiers`. It compiles patterns per row. -#}
{% macro pii_without_identifiers(text, own) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists, literal = pii.sql_dialect(), pii.scan_dialect(), pii.sql_literal -%}
    {%- set letter = "%s || pii_letter || %s" % (literal('\\Q'), literal('\\E[ ./-]{0,2}')) -%}
    {%- set spread = lists.join(lists.map("split(left(pii_piece, length(pii_piece) - 1), '')", 'pii_letter', letter)) -%}
    {#- `\b` knows only ASCII. -#}
    {%- set last = "%s || right(pii_piece, 1) || if(%s, %s, %s)" % (
        literal('\\Q'), sql.contains("'0123456789abcdefghijklmnopqrstuvwxyz'", 'right(pii_piece, 1)'), literal('\\E\\b'), literal('\\E')
    ) -%}
    {%- set choice = "if(length(pii_piece) >= 4, '|' || %s || %s, '')" % (spread, last) -%}
    {%- set result = namespace(text=text) -%}
    {%- for kind, pieces in own.pieces.items() -%}
        {%- set lead = '[+(]{0,2}(?:\\d[ ()./-]{0,2}){0,8}' if kind == 'PHONE' else '0*' -%}
        {#- The first choice matches nothing. -#}
        {%- set start = literal('(?i)(^|[^a-z0-9])%s(?:a^' % lead) -%}
        {%- set pattern = "%s || %s || ')'" % (start, lists.join(lists.map(pieces, 'pii_piece', choice))) -%}
        {%- set result.text = sql.replace_all(result.text, pattern, literal('\\1[%s]' % kind)) -%}
    {%- endfor -%}
    {{ result.text }}
{%- endmacro %}
