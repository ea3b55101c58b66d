{#-
    Whether a record is ended by a delete that ranking its key's records would miss: one that has
    no `order_by` value, or a truncation, which is a delete with no key. Empty if there can be none.
    `position` says which record arrived later, and `within` is a column that parts the records.
-#}
{% macro is_ended(recency, position, within='') %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set order = recency.order_by and pii.sql_name(recency.order_by) -%}
    {%- set latest = 'max(if(_deleted and {0} is null, {1}, null)) over ({2})'.format -%}
    {%- set tests = [] -%}
    {%- if recency.deletes and order -%}
        {%- set key = [within, pii.key_values(recency.key, recency.kinds)] | select | join(', ') -%}
        {%- do tests.append(position ~ ' < ' ~ latest(order, position, 'partition by ' ~ key)) -%}
    {%- endif -%}
    {%- if recency.truncates -%}
        {%- set key, everyone = pii.sql_name(recency.key[0]), within and 'partition by ' ~ within -%}
        {%- set came_before = position ~ ' < ' ~ latest(key, position, everyone) -%}
        {%- do tests.append(
            'if({0} <> {1}, {0} < {1}, {2})'.format(order, latest(key, order, everyone), came_before)
            if order else came_before
        ) -%}
    {%- endif -%}
    {{ return('coalesce({0}, false)'.format(tests | join(' or ')) if tests else '') }}
{% endmacro %}
