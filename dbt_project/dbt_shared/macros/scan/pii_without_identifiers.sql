{#- Text with the row's identifiers replaced; `own` comes from `pii_identifiers`.
    Compiling a pattern for a row is slow, so only the parts that occur get one. -#}
{% macro pii_without_identifiers(text, own) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists, literal = pii.sql_dialect(), pii.scan_dialect(), pii.sql_literal -%}
    {%- set occurs = ('length({0}) >= 4 and ' ~ sql.contains('_pii_squashed', '{0}')).format -%}
    {#- For `\b`, the text's own `_` must part words, and the `.` of an amount must not. -#}
    {%- set glued = sql.replace_all('{0}', literal('(\\d)([.,/-])(\\d)'), literal('\\1_\\2_\\3')).format -%}
    {#- Twice, as the matches in `1/2/2026` overlap. -#}
    {%- set result = namespace(text=glued(glued("replace(_pii_text, '_', chr(28))"))) -%}
    {%- for kind, parts in own.parts.items() -%}
        {%- set choice = "if(%s, %s, '')" % (occurs(own.squashed('_pii_part')), pii.pii_identifier_pattern('_pii_part', kind)) -%}
        {%- set choices = "nullif(%s, '')" % lists.join(lists.map(parts, '_pii_part', choice)) -%}
        {#- `a^` matches nothing, and `T\d` is the time after a date. -#}
        {%- set before = literal('(^|[^A-Za-z0-9])%s(?i:a^' % ('\\+?\\d*' if kind == 'PHONE' else '0*')) -%}
        {%- set after = literal(')(\\b|$|[^A-Za-z0-9]|T\\d)') -%}
        {%- set pattern = "coalesce(%s || %s || %s, '(a^)()')" % (before, choices, after) -%}
        {%- set result.text = sql.replace_all(result.text, pattern, literal('\\1[%s]\\2' % kind)) -%}
    {%- endfor -%}
    {%- set replaced = "replace(replace(%s, '_', ''), chr(28), '_')" % result.text -%}
    {%- set checked = 'if(%s, %s, _pii_text)' % (lists.any(own.squashed_parts, '_pii_part', occurs('_pii_part')), replaced) -%}
    {{ lists.let(text, '_pii_text', lists.let(own.squashed('_pii_text'), '_pii_squashed', checked)) }}
{%- endmacro %}
