{#- sql_dialect, plus what reading types needs. Here patterns are plain text, not SQL.
    `let(value, name, body)` names a value, so that a long expression is written once. -#}
{% macro type_dialect() %}
    {%- set pii = dbt_shared | default(context) -%}
    {{ return(dict(pii.sql_dialect(), let=pii.scan_dialect().let, **adapter.dispatch('type_dialect', 'dbt_shared')())) }}
{% endmacro %}

{% macro duckdb__type_dialect() %}
    {{ return({
        'matches': "regexp_matches({0}, '{1}')".format,
        'replace': "regexp_replace({0}, '{1}', '{2}')".format,
        'remove': "regexp_replace({0}, '{1}', '', 'g')".format,
        'extract': "nullif(regexp_extract({0}, '{1}', 1), '')".format,
        'decimal': 'try_cast({0} as decimal(38, {1}))'.format,
        'wide_decimal': 'try_cast({0} as decimal(38, {1}))'.format,
        'parse_date': "cast(try_strptime({0}, '{1}') as date)".format,
        'utc': 'make_timestamp(epoch_us(try_cast({0} as timestamptz)))'.format,
        'to_micros': 'epoch_us({0})'.format,
        'from_micros': 'make_timestamp({0})'.format,
    }) }}
{% endmacro %}

{% macro bigquery__type_dialect() %}
    {{ return({
        'matches': "regexp_contains({0}, r'{1}')".format,
        'replace': "regexp_replace({0}, r'{1}', r'{2}')".format,
        'remove': "regexp_replace({0}, r'{1}', '')".format,
        'extract': "regexp_extract({0}, r'{1}')".format,
        'decimal': 'round(safe_cast({0} as numeric), {1})'.format,
        'wide_decimal': 'round(safe_cast({0} as bignumeric), {1})'.format,
        'parse_date': "safe.parse_date('{1}', {0})".format,
        'utc': 'safe_cast({0} as timestamp)'.format,
        'to_micros': 'unix_micros({0})'.format,
        'from_micros': 'timestamp_micros({0})'.format,
    }) }}
{% endmacro %}
