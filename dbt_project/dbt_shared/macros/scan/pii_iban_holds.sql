{#- Whether text in the shape of an IBAN passes mod 97. -#}
{% macro pii_iban_holds(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists = pii.sql_dialect(), pii.scan_dialect() -%}
    {%- set letters = "split(substr(_pii_iban, 5) || substr(_pii_iban, 1, 4), '')" -%}
    {%- set value = sql.text("strpos('123456789abcdefghijklmnopqrstuvwxyz', _pii_letter)") -%}
    {%- set number = "lpad(%s, 72, '0')" % lists.join(lists.map(letters, '_pii_letter', value)) -%}
    {#- The number is too long for an integer, so it is reduced 18 digits at a time. -#}
    {%- set parts = [] -%}
    {%- for start in [1, 19, 37, 55] -%}
        {%- do parts.append('mod(cast(substr(_pii_number, %d, 18) as %s), 97) * %d'
            % (start, sql.types.INTEGER, 10 ** (55 - start) % 97)) -%}
    {%- endfor -%}
    {#- One random id in 97 passes too: an account number has a row of digits and is not hex. -#}
    {%- set holds = [
        sql.matches('_pii_iban', "'[0-9]{5}'"),
        'not ' ~ sql.matches('_pii_iban', "'^[a-f]{2}[0-9]+[a-f][0-9a-f]*$'"),
        lists.let(number, '_pii_number', 'mod(' ~ parts | join(' + ') ~ ', 97) = 1'),
    ] -%}
    {{ lists.let(sql.replace_all('lower(' ~ text ~ ')', "'[^0-9a-z]'", "''"), '_pii_iban', holds | join(' and ')) }}
{%- endmacro %}
