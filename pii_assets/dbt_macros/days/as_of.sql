{#- Who was current on the day being built. Each row's `ingest_date` is that day. -#}
{% macro as_of(name) %}
    {%- if not execute -%}
        {%- do config(tags=['as_of:' ~ name]) -%}
    {%- endif -%}
    {%- if not reads_by_day() -%}
        {{ return(builtins.ref(name)) }}
    {%- endif -%}
    {%- set recency = graph.nodes['model.' ~ project_name ~ '.' ~ name].config.meta.get('recency') -%}
    {%- if not recency -%}
        {{ exceptions.raise_compiler_error(
            "as_of('{0}') needs an entity that says `delivery: snapshot` or `delivery: changes`. "
            "Add that to its file, or use ref('{0}') or history('{0}').".format(name)
        ) }}
    {%- elif build_plan() -%}
        {{ return(stand_in('as_of', name)) }}
    {%- endif -%}
    {%- set relation = builtins.ref(name) -%}
    {%- set last = '(select max(ingest_date) from {0} where ingest_date <= {1})'.format(relation | string, ingest_day()) -%}
    {{ return(rows_read('as_of', relation, ingest_day(), recency, last)) }}
{% endmacro %}
