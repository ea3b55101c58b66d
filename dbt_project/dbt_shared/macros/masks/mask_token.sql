{#- The key is read from a table, so that it shows in no query text. -#}
{% macro mask_token(column) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set text = pii.sql_text(column) -%}
    {#- Most values need no trimming, and lack the two letters whose lower case has slow rules. -#}
    {%- set has = pii.sql_dialect().contains -%}
    {%- set normalised = "case when {0} and not ({1} or {2}) then lower({3}) else nullif({4}, '') end".format(
        pii.sql_is_trimmed(text), has(text, "'İ'"), has(text, "'Σ'"), text, pii.sql_lower(pii.sql_trim(text))
    ) -%}
    {{ return(pii.sql_digests().hmac(normalised, var('pii_key_table', 'pii_key'))) }}
{% endmacro %}
