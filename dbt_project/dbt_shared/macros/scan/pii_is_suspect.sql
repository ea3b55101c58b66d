{#- False if normalising, the patterns and the keys would all leave a text alone. Tidy text costs one search. -#}
{% macro pii_is_suspect(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set matches, literal = pii.sql_dialect().matches, pii.sql_literal -%}
    {{ return('if(%s, %s or %s or %s, false)' % (
        matches(text, literal(pii.pii_patterns().suspect)),
        pii.pii_may_match(text),
        matches(text, literal(pii.pii_spellings().any)),
        matches(text, literal(pii.pii_keys().sign)),
    )) }}
{% endmacro %}

{#- False if the patterns would leave a normalised text alone. -#}
{% macro pii_may_match(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set searches = [] -%}
    {%- for sign in pii.pii_patterns().signs -%}
        {%- do searches.append(pii.sql_dialect().matches(text, pii.sql_literal(sign))) -%}
    {%- endfor -%}
    {{ return('(%s)' % searches | join(' or ')) }}
{% endmacro %}
