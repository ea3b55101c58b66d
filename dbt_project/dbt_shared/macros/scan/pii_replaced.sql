{#- Text after each of the steps, which are pairs of a pattern and its replacement.
    A mark in a replacement is written with `chr`, so that the SQL holds no control character. -#}
{% macro pii_replaced(text, steps) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set replace_all, replaced = pii.sql_dialect().replace_all, namespace(text=text) -%}
    {%- for pattern, replacement in steps -%}
        {%- set parts = [] -%}
        {%- for part in modules.re.findall('[\\x1c-\\x1f]|[^\\x1c-\\x1f]+|^$', replacement) -%}
            {%- set mark = '\x1c\x1d\x1e\x1f'.find(part) if part else -1 -%}
            {%- do parts.append(pii.sql_literal(part) if mark < 0 else 'chr(%d)' % (28 + mark)) -%}
        {%- endfor -%}
        {%- set replaced.text = replace_all(replaced.text, pii.sql_literal(pattern), parts | join(' || ')) -%}
    {%- endfor -%}
    {{ return(replaced.text) }}
{% endmacro %}

{#- Steps written with `<`, `>`, `;` and `~` for the marks U+001C to U+001F, which normalised text
    never holds. Their patterns ignore case. A pattern spells the character itself as `\x3b`. -#}
{% macro pii_marked_steps(steps) %}
    {%- set marked = [] -%}
    {%- for pattern, replacement in steps -%}
        {%- do marked.append((
            '(?i)' ~ pattern.replace('<', '\\x1c').replace('>', '\\x1d').replace(';', '\\x1e').replace('~', '\\x1f'),
            replacement.replace('<', '\x1c').replace('>', '\x1d').replace(';', '\x1e').replace('~', '\x1f'),
        )) -%}
    {%- endfor -%}
    {{ return(marked) }}
{% endmacro %}
