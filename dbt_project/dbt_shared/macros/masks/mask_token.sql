{#- The key is read from a table, so that it shows in no query text. -#}
{% macro mask_token(column, kind=none) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set kind = kind | upper if kind else pii.pii_kind_of_name(column, pii.pii_catalogue()) -%}
    {{ return(pii.sql_digests().hmac(pii.pii_canonical(column, kind), var('pii_key_table', 'pii_key'))) }}
{% endmacro %}
