{% macro mask_ssn(column) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set text = pii.sql_text(column) -%}
    {{ return("case when {0} then 'XXX-XX-' || substr(replace({1}, ' ', ''), -4) else {2} end".format(
        pii.sql_dialect().matches(text, "'^ *[0-9]{3}[-. ]?[0-9]{2}[-. ]?[0-9]{4} *$'"),
        text,
        pii.mask_full(column),
    )) }}
{% endmacro %}
