{#- What pii-assets asks of this model just now; empty under `dbt compile`, `show` or `docs`. -#}
{% macro build_plan() %}
    {%- set plan = var('pii_assets_plans', {}).get(model.name, {}) if execute else {} -%}
    {%- if execute and not plan and flags.WHICH in ('run', 'build') -%}
        {{ exceptions.raise_compiler_error(
            'dbt alone would publish rows that no scan has seen. Use `pii-assets run` or Dagster.'
        ) }}
    {%- endif -%}
    {{ return(plan) }}
{% endmacro %}
