{#- Whether text is missing or says so. Not for STRING fields, where NA is Namibia. -#}
{% macro is_blank(column) %}
    {%- set sql = (dbt_shared | default(context)).type_dialect() -%}
    {{ return('coalesce(%s, true)' % sql.matches(column, '(?i)^(|null|#?n/a|na[nt]?|<na>|none|-|\\\\n)$')) }}
{% endmacro %}
