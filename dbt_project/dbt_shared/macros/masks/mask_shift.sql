{#- `person` is the column of a key of the entity `people`, and `kind` is that key's kind. With no person it gives NULL. -#}
{% macro mask_shift(column, person, people=none, type='DATE', kind=none) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- if not people or people != people | lower -%}
        {{ exceptions.raise_compiler_error(
            "SHIFT needs the entity of people, in lower case. Call mask_shift('%s', '%s', '<their entity>')." % (column, person)
        ) }}
    {%- endif -%}
    {%- set kind = kind | upper if kind else pii.pii_kind_of_name(person, pii.pii_catalogue()) -%}
    {%- set days = pii.pii_shift_days(pii.pii_canonical(person, kind), people) -%}
    {{ return(pii.pii_coarse(pii.pii_shifted(column, days, type | upper))) }}
{% endmacro %}

{#- From -365 to 365, and never 0. `people` keeps employee 7 from knowing the offset of customer 7. -#}
{% macro pii_shift_days(canonical_key, people) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set person = pii.sql_literal(people ~ ' ') ~ ' || ' ~ canonical_key -%}
    {{ return('(mod(mod({0}, 730) + 366, 731) - 365)'.format(pii.pii_keyed_number(person, 'shift'))) }}
{% endmacro %}

{% macro pii_shifted(column, days, type) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql = pii.sql_dialect() -%}
    {%- set moved = sql.time_plus_days(column, days) if type == 'TIMESTAMP' else sql.date_plus_days(pii.sql_date(column), days) -%}
    {{ return('case when {0} then {1} end'.format(pii.pii_is_real_date(column), moved)) }}
{% endmacro %}

{#- A placeholder such as 9999-12-31 is known to all, so moving it would show the offset. -#}
{% macro pii_is_real_date(column) %}
    {%- set pii = dbt_shared | default(context) -%}
    {{ return("{0} between date '1900-01-02' and date '2099-12-30'".format(pii.sql_date(column))) }}
{% endmacro %}
