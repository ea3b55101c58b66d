{#- The day being built. pii-assets fills in the placeholder. -#}
{% macro ingest_day() %}
    {{ return("date '{0}'".format('<day>' if build_plan() else day_shown())) }}
{% endmacro %}

{#- The day that a model means under `dbt compile` or `dbt show`. -#}
{% macro day_shown() %}
    {{ return(var('ingest_date', run_started_at.date()) | string) }}
{% endmacro %}

{% macro on_built_days() %}
    {%- set plan = build_plan() -%}
    {{ return(on_days(plan.days) if 'days' in plan else 'ingest_date = ' ~ ingest_day()) }}
{% endmacro %}
