{#- The pattern and replacement for a handle, such as `@jo_84`, which points at one person as a name does. -#}
{% macro handle_step() %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set pattern = '(^|[^\\w@\\]])@[{0}_](?:[.-]?[{0}\\w])+'.format(pii.pii_letters().spaced) -%}
    {{ return((pattern, '\\1@[NAME]')) }}
{% endmacro %}
