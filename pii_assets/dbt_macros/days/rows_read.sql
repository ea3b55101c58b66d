{#- The rows of a table that `ref`, `as_of` or `history` gives on a day, as a subquery. -#}
{% macro rows_read(macro_name, relation, day, recency=none, snapshot_day=none) -%}
    {%- set pii = dbt_shared | default(context) -%}
    {%- if macro_name == 'as_of' -%}
        (select * replace ({{ day }} as ingest_date) from (
            {{ pii.current_rows(relation, recency, snapshot_day if recency.delivery == 'snapshot' else day) }}
        ) as current_rows)
    {%- else -%}
        (select * from {{ relation }} where ingest_date {{ '=' if macro_name == 'ref' else '<=' }} {{ day }})
    {%- endif -%}
{%- endmacro %}
