{#- Normalised text with each value that the scan would find replaced by `[KIND]`.
    A text with nothing of the sort costs one search. `text` is repeated, so pass a column. -#}
{% macro pii_without_patterns(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, patterns, keys = pii.sql_dialect(), pii.pii_patterns(), pii.pii_keys() -%}
    {%- set plain = pii.pii_plain_characters(text) -%}
    {#- Most suspects have no escape and no key, and many have no more than a curly apostrophe. -#}
    {%- set is_simple = 'not ' ~ sql.matches(text, pii.sql_literal(pii.pii_spellings().encoded ~ '|' ~ keys.any)) -%}
    {%- set readable = 'if(%s, %s, %s)' % (is_simple, plain, pii.pii_without_keyed(pii.pii_normalized(text), keys)) -%}
    {{ return('case when not %s then %s when %s and not %s then %s else %s end' % (
        pii.pii_is_suspect(text), text,
        is_simple, pii.pii_may_match(plain), plain,
        pii.pii_labelled(pii.pii_replaced(readable, patterns.email_steps), patterns),
    )) }}
{% endmacro %}
