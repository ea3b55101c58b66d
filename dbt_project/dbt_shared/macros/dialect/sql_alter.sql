{#- The statements that make several changes to a table. -#}
{% macro sql_alter(relation, actions) %}
    {{ return(adapter.dispatch('sql_alter', 'dbt_shared')(relation, actions)) }}
{% endmacro %}

{% macro duckdb__sql_alter(relation, actions) %}
    {% set statements = [] %}
    {% for action in actions %} {% do statements.append('alter table ' ~ relation ~ ' ' ~ action) %} {% endfor %}
    {{ return(statements) }}
{% endmacro %}

{#- One statement, since BigQuery limits how often a table may change. -#}
{% macro bigquery__sql_alter(relation, actions) %}
    {{ return(['alter table ' ~ relation ~ ' ' ~ actions | join(', ')]) }}
{% endmacro %}
