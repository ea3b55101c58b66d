{#- Text with the row's identifiers replaced; `own` comes from `pii_identifiers`.
    Compiling a pattern for a row is slow, so only the pieces that occur get one. -#}
{% macro pii_without_identifiers(text, own) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists, literal = pii.sql_dialect(), pii.scan_dialect(), pii.sql_literal -%}
    {%- set letter = "%s || pii_letter || %s" % (literal('\\Q'), literal('\\E[ ./-]*')) -%}
    {%- set spread = lists.join(lists.map("split(left(pii_piece, length(pii_piece) - 1), '')", 'pii_letter', letter)) -%}
    {#- `\b` knows only ASCII. -#}
    {%- set last = "%s || right(pii_piece, 1) || if(%s, %s, %s)" % (
        literal('\\Q'), sql.contains("'0123456789abcdefghijklmnopqrstuvwxyz'", 'right(pii_piece, 1)'), literal('\\E\\b'), literal('\\E')
    ) -%}
    {%- set occurs = 'length(pii_piece) >= 4 and ' ~ sql.contains('pii_squashed', 'pii_piece') -%}
    {%- set choice = "if(%s, '|' || %s || %s, '')" % (occurs, spread, last) -%}
    {%- set result = namespace(text='pii_text') -%}
    {%- for kind, pieces in own.pieces.items() -%}
        {%- set lead = '[+(]{0,2}(?:\\d[ ()./-]{0,2}){0,8}' if kind == 'PHONE' else '0*' -%}
        {#- `a^` matches nothing. -#}
        {%- set start = literal('(?i)(^|[^a-z0-9])%s(?:a^' % lead) -%}
        {%- set choices = "nullif(%s, '')" % lists.join(lists.map(pieces, 'pii_piece', choice)) -%}
        {%- set pattern = "coalesce(%s || %s || ')', '(a^)')" % (start, choices) -%}
        {%- set result.text = sql.replace_all(result.text, pattern, literal('\\1[%s]' % kind)) -%}
    {%- endfor -%}
    {%- set replaced = 'if(%s, %s, pii_text)' % (lists.any(own.all_pieces, 'pii_piece', occurs), result.text) -%}
    {{ lists.let(text, 'pii_text', lists.let(own.squashed('pii_text'), 'pii_squashed', replaced)) }}
{%- endmacro %}
