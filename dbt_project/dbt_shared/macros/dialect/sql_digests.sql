{#-
    Hex digests of text. `hmac` also takes the table of padded keys. With no row in that table it
    fails, where it would otherwise turn every value into NULL. `key_reads` are its subqueries.
-#}
{% macro sql_digests() %}
    {{ return(adapter.dispatch('sql_digests', 'dbt_shared')()) }}
{% endmacro %}

{% macro duckdb__sql_digests() %}
    {%- set reads = ('(select unhex(outer_pad) from {1})', '(select unhex(inner_pad) from {1})') -%}
    {{ return({
        'sha256': 'sha256({0})'.format,
        'sha512': 'pii_sha512({0})'.format if var('pii_sha512', false) else none,
        'hmac': (
            "sha256(coalesce(%s, error('The PII key table is empty')) || unhex(sha256(%s || encode({0}))))" % reads
        ).format,
        'key_reads': reads,
    }) }}
{% endmacro %}

{#- An ASCII pad joins the value as text; any other has to join it in hex, at twice the length. -#}
{% macro bigquery__sql_digests() %}
    {%- set reads = (
        '(select outer_pad from {1})',
        "(select regexp_contains(inner_pad, '^([0-7].)+$') from {1})",
        '(select safe_convert_bytes_to_string(from_hex(inner_pad)) from {1})',
        '(select inner_pad from {1})',
    ) -%}
    {{ return({
        'sha256': 'to_hex(sha256({0}))'.format,
        'sha512': 'to_hex(sha512({0}))'.format,
        'hmac': (
            "to_hex(sha256(from_hex(coalesce(%s, error('The PII key table is empty'))"
            ' || to_hex(if(%s, sha256(%s || {0}), sha256(from_hex(%s || to_hex(cast({0} as bytes)))))))))' % reads
        ).format,
        'key_reads': reads,
    }) }}
{% endmacro %}
