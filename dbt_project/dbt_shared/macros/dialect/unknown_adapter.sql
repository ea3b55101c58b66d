{#- Each warehouse has its own SQL, and a mask that ran with another's could hide too little. -#}
{% macro pii_unknown_adapter() %}
    {{ exceptions.raise_compiler_error(
        'The dbt_shared macros have SQL for DuckDB and BigQuery, but none for ' ~ target.type
        ~ '. Use a target of one of those.'
    ) }}
{% endmacro %}

{% macro default__pii_column_types(relation) %}{{ (dbt_shared | default(context)).pii_unknown_adapter() }}{% endmacro %}
{% macro default__pii_suspect_rows(query, columns) %}{{ (dbt_shared | default(context)).pii_unknown_adapter() }}{% endmacro %}
{% macro default__scan_dialect() %}{{ (dbt_shared | default(context)).pii_unknown_adapter() }}{% endmacro %}
{% macro default__sql_alter(relation, actions) %}{{ (dbt_shared | default(context)).pii_unknown_adapter() }}{% endmacro %}
{% macro default__sql_date(column) %}{{ (dbt_shared | default(context)).pii_unknown_adapter() }}{% endmacro %}
{% macro default__sql_dialect() %}{{ (dbt_shared | default(context)).pii_unknown_adapter() }}{% endmacro %}
{% macro default__sql_digests() %}{{ (dbt_shared | default(context)).pii_unknown_adapter() }}{% endmacro %}
{% macro default__sql_let(value, name, body) %}{{ (dbt_shared | default(context)).pii_unknown_adapter() }}{% endmacro %}
{% macro default__sql_literal(text) %}{{ (dbt_shared | default(context)).pii_unknown_adapter() }}{% endmacro %}
{% macro default__sql_lower(text) %}{{ (dbt_shared | default(context)).pii_unknown_adapter() }}{% endmacro %}
{% macro default__sql_name(name) %}{{ (dbt_shared | default(context)).pii_unknown_adapter() }}{% endmacro %}
{% macro default__sql_text(column) %}{{ (dbt_shared | default(context)).pii_unknown_adapter() }}{% endmacro %}
