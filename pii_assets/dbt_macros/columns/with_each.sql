{#-
    The rows of a relation with more columns. `groups` has pairs of an expression in `_pii_each`
    and {new column: value}, where the values are of one type.

    Many values go through the expression as one list, so that it is written and planned once.
    For a `few` it is written out, since DuckDB compiles a list's patterns anew for each chunk of rows.
-#}
{% macro with_each(rows, groups, few=4) -%}
    {%- if not execute %}{{ return('') }}{% endif -%} {#- Parsing throws the SQL away. -#}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, key_reads, lists, items = pii.scan_dialect(), {}, {}, [] -%}
    {%- for expression, values in groups -%}
        {%- set list, is_many = '_pii_list_%d' % loop.index, values | length > few -%}
        {%- if is_many -%}
            {%- set body = pii.without_key_reads(expression, key_reads) -%}
            {%- do lists.update({list: sql.map('[%s]' % values.values() | join(', '), '_pii_each', body)}) -%}
        {%- endif -%}
        {%- for name, value in values.items() -%}
            {%- set item = sql.item(list, loop.index) if is_many else expression.replace('_pii_each', value) -%}
            {%- do items.append(item ~ ' as ' ~ name) -%}
        {%- endfor -%}
    {%- endfor -%}
    select * {{ pii.lake_dialect().without(lists | join(', ')) if lists }} {%- for item in items %}, {{ item }}{% endfor %}
    from (
        select * {%- for name, list in lists.items() %}, {{ list }} as {{ name }}{% endfor %}
        from (select * {%- for name, read in key_reads.items() %}, {{ read }} as {{ name }}{% endfor %} from {{ rows }} as _this_row)
    )
{%- endmacro %}

{#- No table can be read for an element of a list. So each read of the key becomes a column, and is added to `found`. -#}
{% macro without_key_reads(expression, found) %}
    {%- set body = namespace(sql=expression) -%}
    {%- for template in (dbt_shared | default(context)).sql_digests().key_reads -%}
        {%- set read, column = template.format(none, var('pii_key_table', 'pii_key')), '_pii_key_%d' % loop.index -%}
        {%- if read in body.sql -%}
            {%- do found.update({column: read}) -%}
            {%- set body.sql = body.sql.replace(read, column) -%}
        {%- endif -%}
    {%- endfor -%}
    {{ return(body.sql) }}
{% endmacro %}
