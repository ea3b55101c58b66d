{#- A layer is a database on DuckDB, and a dataset on BigQuery. Steps and seeds have none. -#}
{% macro layer_of(node) %}
    {%- if node.resource_type != 'model' or node.config.materialized == 'ephemeral' -%}
        {{ return(none) }}
    {%- endif -%}
    {%- set folders = node.fqn[1:-1] if node.package_name == project_name else [] -%}
    {%- if folders[1:] == ['generated'] -%}
        {{ return(folders[0]) }}
    {%- endif -%}
    {%- set layer = node.config.meta.get('layer') or folders | first | default(none) -%}
    {{ return(layer if layer in ('datapool', 'datamarts') else none) }}
{% endmacro %}

{% macro generate_database_name(custom_database_name=none, node=none) %}
    {{ return(pii_location(layer_of(node))[0]) }}
{% endmacro %}

{% macro generate_schema_name(custom_schema_name=none, node=none) %}
    {{ return(pii_location(layer_of(node))[1]) }}
{% endmacro %}

{#- A step or a seed is in scratch storage, under the name of its stand-in. -#}
{% macro generate_alias_name(custom_alias_name=none, node=none) %}
    {%- if node.resource_type in ('model', 'seed') and not layer_of(node) -%}
        {{ return('ref_' ~ node.name) }}
    {%- endif -%}
    {{ return(default__generate_alias_name(custom_alias_name, node) | trim) }}
{% endmacro %}
