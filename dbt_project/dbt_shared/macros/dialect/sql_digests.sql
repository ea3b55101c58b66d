{#-
    Hex digests of text. `hmac` also takes the table of padded keys. With no row in that table it
    fails, where it would otherwise turn every value into NULL.
-#}
{% macro sql_digests() %}
    {{ return(adapter.dispatch('sql_digests', 'dbt_shared')()) }}
{% endmacro %}

{% macro duckdb__sql_digests() %}
    {{ return({
        'sha256': 'sha256({0})'.format,
        'sha512': 'pii_sha512({0})'.format if var('pii_sha512', false) else none,
        'hmac': (
            "sha256(coalesce((select unhex(outer_pad) from {1}), error('The PII key table is empty'))"
            ' || unhex(sha256((select unhex(inner_pad) from {1}) || encode({0}))))'
        ).format,
    }) }}
{% endmacro %}

{#- An ASCII pad joins the value as text; any other has to join it in hex, at twice the length. -#}
{% macro bigquery__sql_digests() %}
    {{ return({
        'sha256': 'to_hex(sha256({0}))'.format,
        'sha512': 'to_hex(sha512({0}))'.format,
        'hmac': (
            "to_hex(sha256(from_hex(coalesce((select outer_pad from {1}), error('The PII key table is empty'))"
            " || to_hex(if((select regexp_contains(inner_pad, '^([0-7].)+$') from {1}),"
            ' sha256((select safe_convert_bytes_to_string(from_hex(inner_pad)) from {1}) || {0}),'
            ' sha256(from_hex((select inner_pad from {1}) || to_hex(cast({0} as bytes)))))))))'
        ).format,
    }) }}
{% endmacro %}
