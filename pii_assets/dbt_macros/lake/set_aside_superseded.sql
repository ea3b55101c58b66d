{#- Of a day's valid records with one key, the newest stays. -#}
{% macro set_aside_superseded(candidate, recency, reason) -%}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set values = pii.key_values(recency.key, recency.kinds) -%}
    {%- set digest = pii.lake_dialect().digest('ingest_date, ' ~ values) -%}
    update {{ candidate }} as candidate
    set _reason = {{ pii.sql_literal(reason) }}
    from (
        select distinct ingest_date, _arrival, _record
        from (
            select ingest_date, _arrival, _record
            from {{ candidate }}
            {# Most keys come once, and so need no sorting. -#}
            where _reason is null and {{ digest }} in ({{ pii.lake_dialect().repeated(digest, candidate) }})
            qualify rank() over (
                partition by ingest_date, {{ values }}
                order by {{ pii.newest_first(recency.order_by) }} _arrival desc, _record desc
            ) > 1
        ) as ranked
    ) as older
    where candidate.ingest_date = older.ingest_date
        and candidate._arrival = older._arrival
        and candidate._record = older._record
{%- endmacro %}
