{#- Text with the patterns and then the row's identifiers replaced, if it may have one; else `otherwise`.
    The patterns come first, as an identifier can be a part of an IBAN or a card number. -#}
{% macro pii_without_identifiers(text, identifiers, otherwise) %}
    {%- if not identifiers %}{{ return(otherwise) }}{% endif -%}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set lists, own = pii.scan_dialect(), pii.pii_identifiers(text, identifiers) -%}
    {%- set found = lists.count(own.squashed_parts, '_pii_part', own.occurs('_pii_part')) -%}
    {#- Where several parts occur, they may overlap. -#}
    {%- set replaced = 'coalesce(case %s when 0 then _pii_text when 1 then %s end, %s)' % (
        found, pii.pii_without_exact_copy(own), pii.pii_without_any_spelling(own)
    ) -%}
    {%- set squashing = lists.let(own.squashed('_pii_text'), '_pii_squashed', replaced) -%}
    {{ return('if(%s, %s, %s)' % (own.may_occur, lists.let(pii.pii_without_patterns(text), '_pii_text', squashing), otherwise)) }}
{% endmacro %}

{#- `_pii_text` less an identifier of one part that stands only as it is stored, between other words; else NULL. -#}
{% macro pii_without_exact_copy(own) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, literal, copies = pii.sql_dialect(), pii.sql_literal, [] -%}
    {%- for value, kind in own.verbatim.items() -%}
        {%- set marked = 'replace(_pii_text, %s, chr(31))' % value -%}
        {%- set tests = [
            sql.contains('_pii_text', value),
            sql.matches(value, literal('^[A-Za-z0-9][^,\\n]*[A-Za-z0-9]$')),
            sql.matches(value, literal('\\d')),
            'length(%s) > 6' % own.squashed(value),
            'not ' ~ sql.matches(marked, literal('[A-Za-z0-9]\\x1f|\\x1f[A-Za-z0-9\\x1f]')),
            'not ' ~ sql.contains(own.squashed(marked), own.squashed(value)),
        ] -%}
        {%- do copies.append("if(%s, replace(_pii_text, %s, '[%s]'), null)" % (tests | join(' and '), value, kind)) -%}
    {%- endfor -%}
    {{ return('coalesce(%s, null)' % copies | join(', ') if copies else 'null') }}
{% endmacro %}

{#- `_pii_text` less the identifiers, whatever their case and gaps. This compiles a pattern for each row,
    which takes ten times as long as all the rest, so only the parts that occur get one. -#}
{% macro pii_without_any_spelling(own) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists, literal = pii.sql_dialect(), pii.scan_dialect(), pii.sql_literal -%}
    {#- For `\b`, the text's own `_` must part words, and the `.` of an amount must not. -#}
    {%- set glued = sql.replace_all('{0}', literal('(\\d)([.,/-])(\\d)'), literal('\\1_\\2_\\3')).format -%}
    {#- Twice, as the matches in `1/2/2026` overlap. -#}
    {%- set result = namespace(text=glued(glued("replace(_pii_text, '_', chr(28))"))) -%}
    {%- for kind, parts in own.parts.items() -%}
        {%- set choice = "if(%s, %s, '')" % (own.occurs(own.squashed('_pii_part')), pii.pii_identifier_pattern('_pii_part', kind)) -%}
        {%- set choices = "nullif(%s, '')" % lists.join(lists.map(parts, '_pii_part', choice)) -%}
        {#- `a^` matches nothing, and `T\d` is the time after a date. -#}
        {%- set before = literal('(^|[^A-Za-z0-9])%s(?i:a^' % ('\\+?\\d*' if kind == 'PHONE' else '0*')) -%}
        {%- set after = literal(')(\\b|$|[^A-Za-z0-9]|T\\d)') -%}
        {%- set pattern = "coalesce(%s || %s || %s, '(a^)()')" % (before, choices, after) -%}
        {%- set result.text = sql.replace_all(result.text, pattern, literal('\\1[%s]\\2' % kind)) -%}
    {%- endfor -%}
    {{ return("replace(replace(%s, '_', ''), chr(28), '_')" % result.text) }}
{% endmacro %}
