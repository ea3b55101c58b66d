{#-
    A text less what FAKE has made, so that the scan sees all the rest; NULL if nothing is left.
    An invented name or street could be somebody's, so it goes only from a cell that has nothing but fakes.
-#}
{% macro pii_without_fakes(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, every, reserved = pii.sql_dialect(), [], [] -%}
    {%- for kind, forms in pii.pii_fakes().items() -%}
        {%- for form in forms -%}
            {%- set parts = [] -%}
            {%- for part in form.parts -%}
                {%- set words = [part] if part is string else [] if part is number else part -%}
                {%- set choice = words | join('|') | replace('.', '[.]') | replace('+', '[+]') -%}
                {%- do parts.append('(?:%s)' % choice if words else '\\d{%d}' % part) -%}
            {%- endfor -%}
            {%- do every.append(parts | join) -%}
            {%- do reserved.append(parts | join) if kind not in ('NAME', 'ADDRESS') -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- set gap = '[\\s,;|<>()\\[\\]"]' -%}
    {%- set only_fakes = '(?i)^{0}*(?:(?:{1})(?:{0}+|$))+$'.format(gap, every | join('|')) -%}
    {%- set among_text = '(?i)(^|{0}|mailto:|tel:)(?:(?:{1})(?:{0}+|[.](?: |$)|$))+'.format(gap, reserved | join('|')) -%}
    {{ return('if({0}, null, {1})'.format(
        sql.matches(text, pii.sql_literal(only_fakes)),
        sql.replace_all(text, pii.sql_literal(among_text), pii.sql_literal('\\1')),
    )) }}
{% endmacro %}
