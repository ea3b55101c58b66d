{#- The day being built. Under `dbt compile` or `dbt show` it is the var `ingest_date`, or today. -#}
{% macro ingest_day() %}
    {{ return("date '{0}'".format('<day>' if build_plan() else var('ingest_date', run_started_at.date()))) }}
{% endmacro %}

{% macro on_built_days() %}
    {%- set plan = build_plan() -%}
    {{ return(on_days(plan.days) if 'days' in plan else 'ingest_date = ' ~ ingest_day()) }}
{% endmacro %}
