{#-
    Whether the text of a soft-delete column says so. A column that may not be NULL has false, 0
    or a placeholder date in the rows that are not deleted.
-#}
{% macro is_set(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set placeholder = pii.sql_literal('^(0000|0001|1753|1900|1970|9999)-\\d\\d-\\d\\d') -%}
    {{ return('(not {0} and coalesce({1}, true) and not {2})'.format(
        pii.is_blank(text), pii.read_boolean(text), pii.sql_dialect().matches(text, placeholder)
    )) }}
{% endmacro %}
