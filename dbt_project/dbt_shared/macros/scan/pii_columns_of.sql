{#- A relation's columns as `pii_scan` takes them, with the kind that a name such as `customer_ssn` tells. -#}
{% macro pii_columns_of(relation) %}
    {% set pii = dbt_shared | default(context) %}
    {% set columns = [] %}
    {% for name, type in adapter.dispatch('pii_column_types', 'dbt_shared')(relation) %}
        {% set kind = pii.pii_kind_of_name(name, ['SSN', 'PAYMENT', 'PHONE', 'IP']) %}
        {% set has_fakes = (name | lower).endswith(pii.pii_masks().FAKE.suffix) %}
        {% do columns.append({'name': name, 'type': type, 'kind': kind, 'has_fakes': has_fakes}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{#- Not `get_columns_in_relation`, which would flatten structs and cannot take a name as text. -#}
{% macro duckdb__pii_column_types(relation) %}
    {{ return(run_query('select column_name, column_type from (describe select * from ' ~ relation ~ ')').rows) }}
{% endmacro %}

{% macro bigquery__pii_column_types(relation) %}
    {% if relation is string %}
        {% set path = ([target.database, target.schema] + relation.replace('`', '').split('.'))[-3:] %}
        {% set path = [target.database] + path[1:] if relation.count('.') == 1 else path %}
        {% set relation = api.Relation.create(*path) %}
    {% endif %}
    {% set types = [] %}
    {% for column in adapter.get_columns_in_relation(relation) %}
        {% do types.append((column.name, column.data_type)) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}
