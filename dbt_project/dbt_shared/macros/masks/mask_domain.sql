{#- A domain that has a phone number or an IP address in it is hidden too. -#}
{% macro mask_domain(column) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, email = pii.sql_dialect(), pii.pii_canonical(column, 'EMAIL') -%}
    {%- set address = '^[^@\\s]+@((?:[\\pL\\pN-]+[.])+\\pL[\\pL\\pN-]+)$' -%}
    {%- set numbers = '@.*(?:(?:\\pN\\PN*){7}|(?:\\pN+[.]){3}\\pN)' -%}
    {{ return(pii.pii_coarse('coalesce(if({0}, null, {1}), {2})'.format(
        sql.matches(email, pii.sql_literal(numbers)),
        sql.extract(email, pii.sql_literal(address)),
        pii.mask_full(column),
    ))) }}
{% endmacro %}
