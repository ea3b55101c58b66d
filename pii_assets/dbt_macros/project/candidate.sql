{#-
    Builds a model's rows in restricted storage, and no further: pii-assets audits that table and
    publishes the days that pass, before dbt goes on to the next model.
-#}
{% materialization candidate, default %}
    {%- set plan = build_plan() -%}
    {%- if plan.skip -%}
        {%- do store_raw_result('main', message='nothing to build') -%}
        {{ return({'relations': []}) }}
    {%- endif -%}
    {%- call statement('main') -%}
        create or replace table {{ plan.candidate }}
        {{ lake_dialect().partitioned('_day' if plan.each_day else 'ingest_date') }} as
        {% if plan.each_day -%}
            {#- A hand-written model describes one day, so a range repeats it. -#}
            {%- for placeholders in plan.each_day -%}
                {%- set day = namespace(sql=modules.re.sub(';(\\s|--[^\\n\']*)*$', '', compiled_code)) -%}
                {%- for placeholder, value in placeholders.items() -%}
                    {%- set day.sql = day.sql.replace(placeholder, value) -%}
                {%- endfor %}
                select date '{{ placeholders['<day>'] }}' as _day, *
                from ({{ day.sql }}
                ) as model_rows
                {{ 'union all' if not loop.last }}
            {%- endfor -%}
        {%- else -%}
            {{ compiled_code }}
        {%- endif %}
        {{ 'limit 0' if not plan.days }}
    {%- endcall -%}
    {%- if plan.recency -%}
        {%- call statement('supersede') -%}
            {{ set_aside_superseded(plan.candidate, plan.recency, plan.superseded) }}
        {%- endcall -%}
    {%- endif -%}
    {{ return({'relations': []}) }}
{% endmaterialization %}
