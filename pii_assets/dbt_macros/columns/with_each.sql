{#-
    The rows of a relation with more columns. `groups` has pairs of an expression in `_pii_each`
    and {new column: value}. A group's values, which are of one type, go through the expression as
    one list. So it is written and planned once, however many columns there are.
-#}
{% macro with_each(rows, groups) -%}
    {%- if not execute %}{{ return('') }}{% endif -%} {#- Parsing throws the SQL away. -#}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set lists, key_reads, names, mapped, items = pii.scan_dialect(), {}, [], [], [] -%}
    {%- for expression, values in groups -%}
        {%- set list, body = '_pii_list_%d' % loop.index, namespace(sql=expression) -%}
        {#- No table can be read for an element of a list, so the key is read beforehand. -#}
        {%- for read in pii.sql_digests().key_reads -%}
            {%- set read, column = read.format(none, var('pii_key_table', 'pii_key')), '_pii_key_%d' % loop.index -%}
            {%- if read in body.sql -%}
                {%- do key_reads.update({read ~ ' as ' ~ column: none}) -%}
                {%- set body.sql = body.sql.replace(read, column) -%}
            {%- endif -%}
        {%- endfor -%}
        {%- do names.append(list) -%}
        {%- do mapped.append(lists.map('[%s]' % values.values() | join(', '), '_pii_each', body.sql) ~ ' as ' ~ list) -%}
        {%- for name in values -%}
            {%- do items.append(lists.item(list, loop.index) ~ ' as ' ~ name) -%}
        {%- endfor -%}
    {%- endfor -%}
    select * {{ pii.lake_dialect().without(names | join(', ')) }}, {{ items | join(', ') }}
    from (
        select *, {{ mapped | join(', ') }}
        from (select {{ (['*'] + key_reads | list) | join(', ') }} from {{ rows }} as _this_row)
    )
{%- endmacro %}
