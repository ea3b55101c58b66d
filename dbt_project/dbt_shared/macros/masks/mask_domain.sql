{#- A domain that has a phone number or an IP address in it is hidden too. -#}
{% macro mask_domain(column) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql = pii.sql_dialect() -%}
    {%- set domain = "case when {0} and not {1} then substr(_pii_email, strpos(_pii_email, '@') + 1) end".format(
        sql.matches('_pii_email', pii.sql_literal('^[^@\\s]+@([\\pL\\pN-]+[.])+\\pL[\\pL\\pN-]+$')),
        sql.matches('_pii_email', pii.sql_literal('@.*((\\pN\\PN*){7}|(\\pN+[.]){3}\\pN)')),
    ) -%}
    {{ return(pii.pii_coarse('coalesce({0}, {1})'.format(
        pii.sql_let(pii.pii_canonical(column, 'EMAIL'), '_pii_email', domain), pii.mask_full(column)
    ))) }}
{% endmacro %}
