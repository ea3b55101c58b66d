{#- A token is a label, a word or a sign, with the spaces after it, so the tokens add up to the `text`. -#}
{% macro tokens_of(texts, columns) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set token = "(?s)(?:\\[[A-Z]+\\]|[0-9" ~ pii.pii_letters().spaced ~ "]+(?:'[tT])?|.) *" -%}
    {{ return(pii.text_dialect().tokens(columns, 'regexp_extract_all(text, %s)' % pii.sql_literal(token), texts)) }}
{% endmacro %}
