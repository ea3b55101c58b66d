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
    {{ return({'relations': []}) }}
{% endmaterialization %}
