{#- The keys that become tokens are compared in the form that their tokens are made from. -#}
{% macro key_values(key, kinds) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set values = [] -%}
    {%- for name in key -%}
        {%- do values.append(pii.pii_canonical(pii.sql_name(name), kinds[name]) if name in kinds else pii.sql_name(name)) -%}
    {%- endfor -%}
    {{ return(values | join(', ')) }}
{% endmacro %}

{% macro newest_first(order_by) %}
    {%- set pii = dbt_shared | default(context) -%}
    {{ return(pii.sql_name(order_by) ~ ' desc nulls last,' if order_by else '') }}
{% endmacro %}
