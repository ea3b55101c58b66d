{#- Text with each phone, SSN, card, IBAN and IP address replaced by `[KIND]`.

    With `tally`, a label is the mark `~` and the kind, which no input can imitate, and a bare run
    of digits gives the evidence by which its column is judged: `~run`, `~issuer`, `~luhn`.
    DuckDB compiles a lambda's patterns anew for every chunk, so the large ones stay outside. -#}
{% macro pii_labelled(text, patterns, tally=false) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists = pii.sql_dialect(), pii.scan_dialect() -%}
    {%- set label = "chr(31) || '{0}'".format if tally else "'[{0}]'".format -%}
    {%- set steps = [] -%}
    {%- for pattern, replacement in patterns.steps -%}
        {%- do steps.append((pattern, replacement if tally else modules.re.sub('\x1f([A-Z]+)\x1f', '[\\1]', replacement))) -%}
    {%- endfor -%}

    {%- set value = 'substr(_pii_part, 3)' -%}
    {%- set digits = sql.replace_all(value, pii.sql_literal('(\\d{12})\\.0+$|\\D'), pii.sql_literal('\\1')) -%}
    {%- set luhn = lists.sum('length(_pii_digits)', '_pii_i',
        "strpos(if(mod(_pii_i, 2) = 1, '123456789', '516273849'), substr(_pii_digits, -_pii_i, 1))") -%}
    {%- set run, issuer = label('run'), label('run') ~ ' || ' ~ label('issuer') -%}
    {%- set card -%}
        case
            when not {{ sql.matches('_pii_digits', pii.sql_literal(patterns.issuer)) }}
                then {{ "if(substr(_pii_digits, 1, 4) in ('0000', '1111', '1234', '9999'), '', %s)" % run if tally else value }}
            when mod({{ luhn }}, 10) <> 0 then {{ issuer if tally else value }}
            {%- if tally %}
            when substr(_pii_part, 2, 1) = 'r' then {{ issuer }} || {{ label('luhn') }}
            {%- endif %}
            else {{ label('PAYMENT') }}
        end
    {%- endset -%}
    {%- set checked -%}
        case
            when starts_with(_pii_part, chr(31) || 'a')
                then if({{ pii.pii_iban_holds(value) }}, {{ label('ACCOUNT') }}, {{ value }})
            when starts_with(_pii_part, chr(31) || 'c') or starts_with(_pii_part, chr(31) || 'r')
                then {{ lists.let(digits, '_pii_digits', card) }}
            else _pii_part
        end
    {%- endset -%}
    {{ lists.join(lists.map('split(%s, chr(30))' % pii.pii_replaced(text, steps), '_pii_part', checked)) }}
{%- endmacro %}
