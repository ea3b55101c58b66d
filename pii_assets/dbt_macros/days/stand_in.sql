{#-
    The relation that a hand-written model gets for an input. pii-assets puts the day's rows in its
    place in the compiled SQL. A macro that queries it finds a view that gives no personal value.
-#}
{% macro stand_in(macro_name, name) %}
    {{ return(api.Relation.create(target.database, target.schema, macro_name ~ '_' ~ name)) }}
{% endmacro %}

{#- Whether inputs are narrowed to a day here. A unit test's are its fixtures, and stay whole. -#}
{% macro reads_by_day() %}
    {{ return(execute and (build_plan() or model.resource_type in ('model', 'sql_operation'))
        and model.resource_type != 'unit_test') }}
{% endmacro %}
