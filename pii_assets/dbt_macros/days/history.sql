{#- Every day up to the one being built. Each row keeps its own `ingest_date`. -#}
{% macro history(name) %}
    {%- if not execute -%}
        {#- The tag tells pii-assets that a late file makes this model's later days due. -#}
        {%- do config(tags=['history:' ~ name]) -%}
    {%- endif -%}
    {%- if not reads_by_day() -%}
        {{ return(builtins.ref(name)) }}
    {%- endif -%}
    {{ return(stand_in('history', name) if build_plan() else rows_read('history', builtins.ref(name), ingest_day())) }}
{% endmacro %}
