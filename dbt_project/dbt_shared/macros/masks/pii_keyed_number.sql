{#-
    A number of 60 bits that only the key can make from a text. No canonical value starts with
    a space, so no published token gives it away.
-#}
{% macro pii_keyed_number(text, purpose) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set digest = pii.sql_digests().hmac("(' %s ' || %s)" % (purpose, text), var('pii_key_table', 'pii_key')) -%}
    {{ return("cast('0x' || substr({0}, 1, 15) as {1})".format(digest, pii.sql_dialect().types.INTEGER)) }}
{% endmacro %}
