{#- Text with its URL, JSON and HTML escapes decoded. One that stands for no character stays. -#}
{% macro pii_unescaped(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists, spellings = pii.sql_dialect(), pii.scan_dialect(), pii.pii_spellings() -%}
    {%- set marked = pii.pii_replaced(text, spellings.unnest + [(spellings.escape, '\x1e\x1f\\0\x1e')]) -%}
    {%- set number = "if(substr(_pii_escape, 2, 1) = '&', replace(substr(_pii_escape, 4), ';', ''), 'x' || right(_pii_escape, 4))" -%}
    {%- set code = sql.try_cast("replace(lower(%s), 'x', '0x')" % number, sql.types.INTEGER) -%}
    {%- set decoded -%}
        case
            when not starts_with(_pii_escape, chr(31)) then _pii_escape
            when substr(_pii_escape, 2, 1) = '%'
                then coalesce({{ lists.decode("from_hex(replace(substr(_pii_escape, 2), '%', ''))") }}, substr(_pii_escape, 2))
            when substr(_pii_escape, 2, 1) <> '&' or substr(_pii_escape, 3, 1) = '#'
                then {{ lists.let(code, '_pii_code', "if(_pii_code < 32 or _pii_code between 55296 and 57343, ' ', %s)" % lists.character('_pii_code')) }}
            else coalesce(
                case substr(_pii_escape, 3)
                    {%- for name, character in spellings.entities.items() %} when '{{ name }};' then {{ pii.sql_literal(character) }}{% endfor %}
                end,
                substr(_pii_escape, 3, 1) || case substr(_pii_escape, 4)
                    {%- for name, accent in spellings.accents.items() %} when '{{ name }};' then '{{ accent }}'{% endfor %}
                end
            )
        end
    {%- endset -%}
    {{ return(lists.join(lists.map('split(' ~ marked ~ ', chr(30))', '_pii_escape', decoded))) }}
{% endmacro %}
