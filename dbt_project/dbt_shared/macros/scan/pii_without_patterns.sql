{#- Normalised text with each value that the scan would find replaced by `[KIND]`.
    A text with nothing of the sort costs one search. `text` is repeated, so pass a column. -#}
{% macro pii_without_patterns(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, patterns = pii.sql_dialect(), pii.pii_patterns() -%}
    {%- set without_emails = pii.pii_replaced(pii.pii_normalized(text), [(patterns.email, '[EMAIL]')]) -%}
    {{ return('case when %s then %s else %s end' % (
        sql.matches(text, pii.sql_literal(patterns.suspect)), pii.pii_labelled(without_emails, patterns), text
    )) }}
{% endmacro %}
