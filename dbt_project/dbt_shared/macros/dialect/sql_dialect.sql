{#- The few expressions that the warehouses spell differently. Patterns and names are SQL already. -#}
{% macro sql_dialect() %}
    {{ return(adapter.dispatch('sql_dialect', 'dbt_shared')()) }}
{% endmacro %}

{#- Each `filter` of an aggregate would get a buffer for the inputs of all the others. -#}
{% macro duckdb__sql_dialect() %}
    {{ return({
        'types': {
            'STRING': 'varchar', 'INTEGER': 'bigint', 'NUMERIC': 'decimal(38, 9)', 'FLOAT': 'double',
            'BOOLEAN': 'boolean', 'DATE': 'date', 'TIMESTAMP': 'timestamp',
        },
        'text': 'cast({0} as varchar)'.format,
        'try_cast': 'try_cast({0} as {1})'.format,
        'contains': 'contains({0}, {1})'.format,
        'matches': 'regexp_matches({0}, {1})'.format,
        'replace_all': "regexp_replace({0}, {1}, {2}, 'g')".format,
        'extract': "nullif(regexp_extract({0}, {1}, 1), '')".format,
        'composed': 'nfc_normalize({0})'.format,
        'count_if': 'count(case when {0} then 1 end)'.format,
        'number': "nullif(try_cast({0} as double), 'nan')".format,
        'year_start': "cast(date_trunc('year', {0}) as date)".format,
        'date_plus_days': '({0} + cast({1} as integer))'.format,
        'time_plus_days': '({0} + to_days(cast({1} as integer)))'.format,
        'day_name': 'dayname({0})'.format,
        'now': "timezone('UTC', current_timestamp)",
    }) }}
{% endmacro %}

{% macro bigquery__sql_dialect() %}
    {{ return({
        'types': {
            'STRING': 'string', 'INTEGER': 'int64', 'NUMERIC': 'numeric', 'FLOAT': 'float64',
            'BOOLEAN': 'bool', 'DATE': 'date', 'TIMESTAMP': 'timestamp',
        },
        'text': 'cast({0} as string)'.format,
        'try_cast': 'safe_cast({0} as {1})'.format,
        'contains': '(strpos({0}, {1}) > 0)'.format,
        'matches': 'regexp_contains({0}, {1})'.format,
        'replace_all': 'regexp_replace({0}, {1}, {2})'.format,
        'extract': 'regexp_extract({0}, {1})'.format,
        'composed': 'normalize({0})'.format,
        'count_if': 'countif({0})'.format,
        'number': 'safe_cast({0} as float64)'.format,
        'year_start': 'date_trunc({0}, year)'.format,
        'date_plus_days': 'date_add({0}, interval {1} day)'.format,
        'time_plus_days': 'timestamp_add({0}, interval {1} day)'.format,
        'day_name': "format_date('%A', {0})".format,
        'now': 'current_timestamp()',
    }) }}
{% endmacro %}
