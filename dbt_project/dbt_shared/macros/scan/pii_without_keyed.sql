{#- Normalised text with the filled value of each JSON key that names PII replaced by `"[KIND]"`.
    With `tally`, a label is the mark `~` and the kind, as in `pii_labelled`. -#}
{% macro pii_without_keyed(text, keys, tally=false) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists = pii.sql_dialect(), pii.scan_dialect() -%}
    {%- set fields = [] -%}
    {%- for place in [2, 3, 4] -%} {%- do fields.append(lists.item('split(_pii_pair, chr(31))', place)) -%} {%- endfor -%}
    {%- set name, colon, value = fields -%}
    {%- set kind -%}
        case
            {%- for kind, names in keys.kinds.items() %}
            when {{ sql.contains(pii.sql_literal(' %s ' % names | join(' ')), "' ' || _pii_name || ' '") }} then '{{ kind }}'
            {%- endfor %}
            else 'NAME'
        end
    {%- endset -%}
    {%- set is_filled -%}
        case _pii_kind
            {%- for kind, pattern in keys.filled.items() %}
            when '{{ kind }}' then {{ sql.matches('_pii_rest', pii.sql_literal(pattern)) }}
            {%- endfor %}
            else {{ sql.matches('_pii_rest', "'[0-9][^0-9]?[0-9]'") }}
        end
        {#- A token is a mask, but a password's hash is not. #}
        and (_pii_kind = 'SENSITIVE' or not {{ sql.matches('_pii_rest', "'^.[0-9a-f]{64}([0-9a-f]{64})?.$'") }})
    {%- endset -%}
    {%- set quote = pii.pii_replaced(colon, [('[\\s:]', '')]) -%}
    {%- set label = 'chr(31) || _pii_kind' if tally else "%s || '[' || _pii_kind || ']' || %s" % (quote, quote) -%}
    {%- set rest = pii.pii_replaced(value, [('[\\x1c\\x1d]', ''), (keys.unfilled, '\\1')]) -%}
    {%- set judged = lists.let(
        lists.let(pii.pii_replaced('translate(lower(%s), %s, %s)' % (name, "'éóñ'", "'eon'"), [('ß', 'ss'), ('["\' _.\\x1c$@:-]', '')]), '_pii_name', kind),
        '_pii_kind',
        'if(%s, %s, %s)' % (lists.let(rest, '_pii_rest', is_filled), label, value),
    ) -%}
    {%- set parts = lists.map(
        'split(%s, chr(30))' % pii.pii_replaced(text, keys.steps),
        '_pii_pair',
        'if(starts_with(_pii_pair, chr(31)), %s || %s, _pii_pair)' % (colon, judged),
    ) -%}
    {{ return(pii.pii_replaced(lists.join(parts), [('[\\x1c\\x1d]', '')])) }}
{% endmacro %}
