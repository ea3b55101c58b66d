{#- In a model, a table means its rows of the day being built. -#}
{% macro ref() %}
    {%- set plan = build_plan() -%}
    {%- if reads_by_day() and plan.is_hand_written -%}
        {{ return(stand_in('ref', varargs | last)) }}
    {%- endif -%}
    {%- set relation = builtins.ref(*varargs, **kwargs) -%}
    {%- set is_published = (relation.database, relation.schema) != (target.database, target.schema) -%}
    {%- if not reads_by_day() or relation.is_cte or not is_published -%}
        {{ return(relation) }}
    {%- elif plan -%}
        {{ return('(select * from {0} where {1})'.format(relation | string, on_built_days())) }}
    {%- endif -%}
    {%- set day = modules.datetime.datetime.fromisoformat(day_shown()) -%}
    {{ return(relation.incorporate(event_time_filter={
        'field_name': 'ingest_date',
        'start': day.isoformat(),
        'end': (day + modules.datetime.timedelta(1)).isoformat(),
    })) }}
{% endmacro %}
