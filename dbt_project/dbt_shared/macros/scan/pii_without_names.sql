{#-
    Text with each word of the row's names replaced, with no pattern compiled for the row.
    Only the start of a name counts, so that memory grows with the text alone.
-#}
{% macro pii_without_names(text, names) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists, literal, letters = pii.sql_dialect(), pii.scan_dialect(), pii.sql_literal, pii.pii_letters() -%}
    {#- The engines disagree on the lower case of a dotted I and of a final sigma. -#}
    {%- set fold = "replace(lower(replace({0}, '\u0130', 'i')), '\u03c2', '\u03c3')".format -%}
    {%- set filled = [] -%}
    {%- for name in names -%} {%- do filled.append("coalesce(%s, '')" % name) -%} {%- endfor -%}

    {#- An initial is not a word, but a Chinese character is. Digits go with the word: `ann84`. -#}
    {%- set word = '[{spaced}]{{2,}}|[{unspaced}]'.format(**letters) -%}
    {%- set starts = 'left(%s, 120)' % filled | join(", 120) || ' ' || left(") -%}
    {#- Nor is the `and` of `Ann and Bob`. -#}
    {%- set starts = sql.replace_all(starts, "' (?:and|or|of|the|in|at|for|with|und|et) '", "' '") -%}
    {%- set own = "regexp_extract_all(%s, '%s')" % ('_pii_names', word) -%}
    {%- set part = '(?s)\\[[A-Z]+\\]|[0-9]*[{spaced}]+[0-9]*|[^\\[0-9{spaced}{unspaced}]+|[0-9]+|.'.format(**letters) -%}
    {%- set bare = fold("trim(_pii_word, '0123456789')") -%}
    {%- set is_genitive = "(length(_pii_word) > 5 and %s)" % lists.has(own, "rtrim(%s, 's')" % bare) -%}
    {#- The first two tests only spare the third. -#}
    {%- set is_own = "case when _pii_word = ' ' then false when %s then %s else false end"
        % (sql.contains('_pii_names', "rtrim(%s, 's')" % bare), lists.has(own, bare) ~ ' or ' ~ is_genitive) -%}
    {%- set parts = 'regexp_extract_all(_pii_plain, %s)' % literal(part) -%}
    {%- set labelled = lists.join(lists.map(parts, '_pii_word', "if(%s, '[NAME]', _pii_word)" % is_own)) -%}
    {%- set joined = sql.replace_all(labelled, literal("(?:\\b[OD]')?\\[NAME\\](?:-?\\[NAME\\])*"), "'[NAME]'") -%}
    {%- set occurs = lists.let(fold('_pii_plain'), '_pii_folded', lists.any(own, '_pii_word', sql.contains('_pii_folded', '_pii_word'))) -%}
    {%- set replaced = 'if(%s, nullif(%s, _pii_plain), null)' % (occurs, joined) -%}
    {{ return('coalesce(if(%s, %s, null), %s)' % (
        pii.pii_may_have_names(text, filled),
        lists.let(pii.pii_normalized(text), '_pii_plain', lists.let(fold(sql.composed(starts)), '_pii_names', replaced)),
        text,
    )) }}
{% endmacro %}

{#- False for most texts that have no word of these names, none of which is NULL. It is far quicker than replacing. -#}
{% macro pii_may_have_names(text, names) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists, literal = pii.sql_dialect(), pii.scan_dialect(), pii.sql_literal -%}
    {#- Latin and Cyrillic letters that `lower` alone folds. -#}
    {%- set plain = 'A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u012f\u0131-\u017e\u0400-\u045f' -%}
    {%- set together, has_whole = 'concat(%s)' % names | join(', '), [] -%}
    {%- for name in names -%}
        {%- do has_whole.append("(%s <> '' and %s)" % (name, sql.contains('lower(%s)' % text, 'lower(%s)' % name))) -%}
    {%- endfor -%}
    {%- set words = sql.replace_all('lower(%s)' % names | join(" || ' ' || "), literal('[^%s ]+' % plain), "' '") -%}
    {#- The `der` of a name is in `order` too. -#}
    {%- set stands_alone = sql.matches("replace(lower(%s), _pii_word, '_')" % text, "'(?:^|[^a-z])_s*(?:[^a-z]|$)'") -%}
    {%- set has_word = lists.any("split(%s, ' ')" % words, '_pii_word', 'if(length(_pii_word) > 1 and %s, %s, false)' % (
        sql.contains('lower(%s)' % text, '_pii_word'), stands_alone
    )) -%}
    case
        when {{ sql.matches(text, literal(pii.pii_spellings().any ~ '|\u0130')) }} then true
        when not {{ sql.matches(together, literal('[^%s]' % plain)) }} then {{ has_whole | join(' or ') }}
        when not {{ sql.matches(together, literal('[^ -~%s]' % plain)) }} then {{ has_word }}
        else true
    end
{%- endmacro %}
