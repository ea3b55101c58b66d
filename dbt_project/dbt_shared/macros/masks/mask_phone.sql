{#- Needs seven digits. Most numbers end in four of them, which spares the slow replacement. -#}
{% macro mask_phone(column) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, text = pii.sql_dialect(), pii.sql_text(column) -%}
    {{ return((
        "case when {0} then '***-***-' || substr({1}, -4)"
        " when {2} then '***-***-' || right({3}, 4) else {4} end"
    ).format(
        sql.matches(text, "'([0-9][^0-9]*){3}[0-9]{4}$'"),
        text,
        sql.matches(text, "'([0-9][^0-9]*){7}'"),
        sql.replace_all(text, "'[^0-9]+'", "''"),
        pii.mask_full(column),
    )) }}
{% endmacro %}
