{#-
    Builds a generated model's rows in restricted storage, and no further: pii-assets audits that table and
    publishes the days that pass.
-#}
{% materialization candidate, default %}
    {%- set plan = build_plan() -%}
    {%- call statement('main') -%}
        create or replace table {{ plan.candidate }}
        {{ lake_dialect().partitioned('ingest_date') }} as
        {{ compiled_code }}
        {{ 'limit 0' if not plan.days }}
    {%- endcall -%}
    {%- if plan.recency -%}
        {%- call statement('supersede') -%}
            {{ set_aside_superseded(plan.candidate, plan.recency, plan.superseded) }}
        {%- endcall -%}
    {%- endif -%}
    {{ return({'relations': []}) }}
{% endmaterialization %}
