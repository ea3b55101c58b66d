{#- Text as the patterns read it: escapes decoded, characters in their plain and composed form.
    A text that needs none of this costs one search. -#}
{% macro pii_normalized(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists, spellings = pii.sql_dialect(), pii.scan_dialect(), pii.pii_spellings() -%}
    {%- set wide, narrow = [], [] -%}
    {%- for code in range(33, 127) -%}
        {%- do wide.append('%c' % (code + 65248)) -%}
        {%- do narrow.append('%c' % code) -%}
    {%- endfor -%}
    {%- set unescaped = 'if(%s, %s, %s)' % (sql.matches(text, pii.sql_literal('[%&\\\\]')), pii.pii_unescaped(text), text) -%}
    {%- set narrowed = lists.let(unescaped, 'pii_wide', 'if(%s, translate(pii_wide, %s, %s), pii_wide)' % (
        sql.matches('pii_wide', pii.sql_literal(spellings.wide)), pii.sql_literal(wide | join), pii.sql_literal(narrow | join)
    )) -%}
    {{ return('case when %s then %s else %s end' % (
        sql.matches(text, pii.sql_literal(spellings.any)), sql.composed(pii.pii_replaced(narrowed, spellings.steps)), text
    )) }}
{% endmacro %}

{#- Text with its URL, JSON and HTML escapes decoded. One that stands for no character stays. -#}
{% macro pii_unescaped(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists, spellings = pii.sql_dialect(), pii.scan_dialect(), pii.pii_spellings() -%}
    {%- set marked = sql.replace_all(
        pii.pii_replaced(text, spellings.unnest),
        pii.sql_literal(spellings.escape),
        'chr(30) || chr(31) || %s || chr(30)' % pii.sql_literal('\\0'),
    ) -%}
    {%- set number = "if(substr(pii_escape, 2, 1) = '&', replace(substr(pii_escape, 4), ';', ''), 'x' || right(pii_escape, 4))" -%}
    {%- set code = sql.try_cast("replace(lower(%s), 'x', '0x')" % number, sql.types.INTEGER) -%}
    {%- set decoded -%}
        case
            when not starts_with(pii_escape, chr(31)) then pii_escape
            when substr(pii_escape, 2, 1) = '%'
                then coalesce({{ lists.decode("from_hex(replace(substr(pii_escape, 2), '%', ''))") }}, substr(pii_escape, 2))
            when substr(pii_escape, 2, 1) <> '&' or substr(pii_escape, 3, 1) = '#'
                then {{ lists.let(code, 'pii_code', "if(pii_code < 32 or pii_code between 55296 and 57343, ' ', %s)" % lists.character('pii_code')) }}
            else coalesce(
                case substr(pii_escape, 3)
                    {%- for name, character in spellings.entities.items() %} when '{{ name }};' then {{ pii.sql_literal(character) }}{% endfor %}
                end,
                substr(pii_escape, 3, 1) || case substr(pii_escape, 4)
                    {%- for name, accent in spellings.accents.items() %} when '{{ name }};' then '{{ accent }}'{% endfor %}
                end
            )
        end
    {%- endset -%}
    {{ return(lists.join(lists.map('split(' ~ marked ~ ', chr(30))', 'pii_escape', decoded))) }}
{% endmacro %}

{#- Text after each of the steps, which are pairs of a pattern and its replacement. -#}
{% macro pii_replaced(text, steps) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set replaced = namespace(text=text) -%}
    {%- for pattern, replacement in steps -%}
        {%- set replaced.text = pii.sql_dialect().replace_all(replaced.text, pii.sql_literal(pattern), pii.sql_literal(replacement)) -%}
    {%- endfor -%}
    {{ return(replaced.text) }}
{% endmacro %}
