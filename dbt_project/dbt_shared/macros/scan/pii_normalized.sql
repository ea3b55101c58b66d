{#- Text as the patterns read it: escapes and base64 decoded, characters in their plain and composed
    form. A text that needs none of this costs one search. `text` is repeated, so pass a column. -#}
{% macro pii_normalized(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists, spellings = pii.sql_dialect(), pii.scan_dialect(), pii.pii_spellings() -%}
    {%- set wide, narrow = [], [] -%}
    {%- for code in range(33, 127) -%}
        {%- do wide.append('%c' % (code + 65248)) -%}
        {%- do narrow.append('%c' % code) -%}
    {%- endfor -%}
    {%- set unescaped = ('[%&\\\\]', pii.pii_unescaped('_pii_text')) -%}
    {%- set decoded = namespace(text=pii.pii_replaced(text, [('[\\x1c-\\x1f]', ' ')])) -%}
    {#- Base64 can stand between escapes, and hold more of them. -#}
    {%- for sign, change in [
        unescaped,
        (spellings.base64, pii.pii_from_base64('_pii_text')),
        unescaped,
        (spellings.wide, 'translate(_pii_text, %s, %s)' % (pii.sql_literal(wide | join), pii.sql_literal(narrow | join))),
    ] -%}
        {%- set if_needed = 'if(%s, %s, _pii_text)' % (sql.matches('_pii_text', pii.sql_literal(sign)), change) -%}
        {%- set decoded.text = lists.let(decoded.text, '_pii_text', if_needed) -%}
    {%- endfor -%}
    {%- set encoded = 'if(%s, %s, %s)' % (sql.matches(text, pii.sql_literal(spellings.encoded)), decoded.text, text) -%}
    {{ return('case when %s then %s else %s end' % (
        sql.matches(text, pii.sql_literal(spellings.any)), pii.pii_plain_characters(encoded), text
    )) }}
{% endmacro %}

{#- The last part of normalising, which is all that a text with nothing encoded needs. -#}
{% macro pii_plain_characters(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {{ return(pii.sql_dialect().composed(pii.pii_replaced(text, pii.pii_spellings().steps))) }}
{% endmacro %}
