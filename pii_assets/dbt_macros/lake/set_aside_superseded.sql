{#- Of a day's valid records with one key, the newest stays. `_fault` is a name that no field has. -#}
{% macro set_aside_superseded(candidate, recency, reason) -%}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set values = pii.key_values(recency.key, recency.kinds) -%}
    {%- set digest = pii.lake_dialect().digest('ingest_date, ' ~ values) -%}
    {%- set is_ended = pii.is_ended(recency, '_arrival * 1000000000000 + _record', 'ingest_date') -%}
    update {{ candidate }} as candidate
    set _reason = {{ pii.sql_literal(reason) }}
    from (
        select distinct ingest_date, _arrival, _record
        from (
            select ingest_date, _arrival, _record
            from (
                select *, {{ is_ended or 'false' }} as _fault
                from {{ candidate }}
                where _reason is null
                {%- if not recency.truncates %}
                {# Most keys come once, and so need no sorting. -#}
                and {{ digest }} in ({{ pii.lake_dialect().repeated(digest, candidate) }})
                {%- endif %}
            ) as valid
            where true
            qualify _fault or rank() over (
                partition by ingest_date, {{ values }}
                order by _fault, {{ pii.newest_first(recency.order_by) }} _arrival desc, _record desc
            ) > 1
        ) as ranked
    ) as older
    where candidate.ingest_date = older.ingest_date
        and candidate._arrival = older._arrival
        and candidate._record = older._record
{%- endmacro %}
