{#- SCRUB of a column that is a PII value from end to end. -#}
{% macro mask_label(column, kind) %}
    {%- set pii = dbt_shared | default(context) -%}
    {{ return('case when %s then %s end' % (pii.sql_is_filled(column), pii.sql_literal('[%s]' % kind))) }}
{% endmacro %}
