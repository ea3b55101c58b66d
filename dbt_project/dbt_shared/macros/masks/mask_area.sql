{#- A NUMERIC or FLOAT is a coordinate, and gives a FLOAT. Any other type gives text. -#}
{% macro mask_area(column, type='STRING') %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql = pii.sql_dialect() -%}
    {%- if type | upper in ('NUMERIC', 'FLOAT') -%}
        {{ return(pii.pii_coarse('cast({0} as {1})'.format(pii.pii_rounded_coordinate(column), sql.types.FLOAT))) }}
    {%- endif -%}
    {%- set text, degrees = 'upper(' ~ pii.sql_text(column) ~ ')', '-?\\d{1,3}[.]\\d+' -%}
    {#- In brackets, the part that stays. -#}
    {%- set postcodes = [
        '(\\d{3})\\d{2,3}|(\\d{3})\\d\\d[ -]?\\d{3,4}|(\\d{3})[ -]\\d{2,4}',
        '(\\d\\d)\\d\\d(?: ?[A-Z]{2}|-\\d{3})?|(\\d\\d)-\\d{3}',
        '([A-Z]{1,2}\\d[A-Z\\d]?) ?\\d[A-Z]{2}',
        '([A-Z]\\d[A-Z])[ -]?\\d[A-Z]\\d|([A-Z]\\d[\\dW]) [A-Z\\d]{4}',
    ] -%}
    {%- set postcode = pii.sql_literal('^\\s*(?:[A-Z]{1,3}-)?(?:%s)\\s*$' % postcodes | join('|')) -%}
    {%- set coordinates = [] -%}
    {%- for form in ['({0})', '({0}), ?{0}', '{0}, ?({0})'] -%}
        {%- set number = sql.extract(text, pii.sql_literal('^\\s*' ~ form.format(degrees) ~ '\\s*$')) -%}
        {%- do coordinates.append(pii.sql_text(pii.pii_rounded_coordinate(number))) -%}
    {%- endfor -%}
    {{ return(pii.pii_coarse("case when {0} then {1} else coalesce({2}, {3} || ', ' || {4}, {5}) end".format(
        sql.matches(text, postcode),
        sql.replace_all(text, postcode, pii.sql_literal('\\1\\2\\3\\4\\5\\6\\7\\8')),
        coordinates[0], coordinates[1], coordinates[2],
        pii.mask_full(column),
    ))) }}
{% endmacro %}

{#- Rounded as a decimal, since the warehouses round floats differently. NULL beyond 180 degrees. -#}
{% macro pii_rounded_coordinate(value) %}
    {%- set sql = (dbt_shared | default(context)).sql_dialect() -%}
    {%- set number = sql.try_cast(value, sql.types.NUMERIC) -%}
    {{ return('case when {0} between -180 and 180 then round({0}, 1) end'.format(number)) }}
{% endmacro %}
