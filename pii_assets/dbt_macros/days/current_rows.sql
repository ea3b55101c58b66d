{#- The snapshot of `last_day`, or the newest record per key up to that day, less the deleted. -#}
{% macro current_rows(relation, recency, last_day) -%}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set is_alive = 'and _deleted is not true' if recency.deletes else '' -%}
    {%- if recency.delivery == 'snapshot' -%}
        select * from {{ relation }} where ingest_date = {{ last_day }} {{ is_alive }}
    {%- else -%}
        {%- set rows = '{0} where ingest_date <= {1}'.format(relation | string, last_day) -%}
        {%- set is_ended = pii.is_ended(recency, 'ingest_date') -%}
        select * from
        {{ '(select * from {0} qualify not ({1})) as not_ended where true'.format(rows, is_ended) if is_ended else rows }}
        {# rank, since a record has one row per element of its array -#}
        qualify rank() over (
            partition by {{ pii.key_values(recency.key, recency.kinds) }}
            order by {{ pii.newest_first(recency.order_by) }} ingest_date desc
        ) = 1 {{ is_alive }}
    {%- endif -%}
{%- endmacro %}
