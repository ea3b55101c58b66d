{#- The snapshot of `last_day`, or the newest record per key up to that day. -#}
{% macro current_rows(relation, recency, last_day) -%}
    {%- set pii = dbt_shared | default(context) -%}
    {%- if recency.delivery == 'snapshot' -%}
        select * from {{ relation }} where ingest_date = {{ last_day }}
    {%- else -%}
        select * from {{ relation }} where ingest_date <= {{ last_day }}
        {# rank, since a record has one row per element of its array -#}
        qualify rank() over (
            partition by {{ pii.key_values(recency.key, recency.kinds) }}
            order by {{ pii.newest_first(recency.order_by) }} ingest_date desc
        ) = 1
    {%- endif -%}
{%- endmacro %}
