{#- Who was current on the day being built. Each row's `ingest_date` is that day. -#}
{% macro as_of(name) %}
    {%- set relation = builtins.ref(name) -%}
    {%- if not execute -%}
        {%- do config(tags=['as_of:' ~ name]) -%}
        {{ return(relation) }}
    {%- endif -%}
    {%- set recency = graph.nodes['model.' ~ project_name ~ '.' ~ name].config.meta.get('recency') -%}
    {%- if not recency -%}
        {{ exceptions.raise_compiler_error(
            "as_of('{0}') needs an entity that says `delivery: snapshot` or `delivery: changes`. "
            "Add that to its file, or use ref('{0}') or history('{0}').".format(name)
        ) }}
    {%- endif -%}
    {%- set snapshot_day = "date '<snapshot of {0}>'".format(name) if build_plan() else
        '(select max(ingest_date) from {0} where ingest_date <= {1})'.format(relation | string, ingest_day())
    -%}
    {%- set select = 'select * replace ({0} as ingest_date) from ({1}) as current_rows'.format(
        ingest_day(),
        current_rows(relation, recency, snapshot_day if recency.delivery == 'snapshot' else ingest_day())
    ) -%}
    {{ return(named_rows(select, 'as_of', name)) }}
{% endmacro %}
