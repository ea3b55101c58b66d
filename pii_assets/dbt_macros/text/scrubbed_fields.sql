{#-
    `scrubbed`, for any number of fields. The texts of many become one column, are scrubbed, and go back
    to their rows. That costs more for each row, but the long SQL stands only once for each `keep`.
-#}
{% macro scrubbed_fields(relation, fields, names, identifiers) %}
    {%- if not execute %}{{ return('') }}{% endif -%} {#- Parsing throws the SQL away. -#}
    {%- set pii = dbt_shared | default(context) -%}
    {%- if fields | length <= pii.text_dialect().few_fields -%}
        {{ return(pii.scrubbed(relation, fields, names, identifiers)) }}
    {%- endif -%}
    {%- set lists, places, by_keep = pii.scan_dialect(), {}, {} -%}
    {%- for column, field in fields.items() -%}
        {%- do places.update({column: '_pii_%04d' % loop.index}) -%}
        {%- do by_keep.setdefault(field.keep | join(' '), []).append(column) -%}
    {%- endfor -%}
    {#- By its content, since BigQuery may number the rows differently each time it reads them. -#}
    with digested as (
        select *, {{ pii.text_dialect().digest(lists.json('_this_row')) }} as _pii_row
        from (select * from {{ relation }}) as _this_row
    ),

    {%- for keep, columns in by_keep.items() %}
    notes_{{ loop.index }} as (
        select *
        from (
            select * {%- for column in columns %}, {{ pii.sql_dialect().text(column) }} as {{ places[column] }}{% endfor %}
            from digested as _this_row
            where true
            qualify row_number() over (partition by _pii_row) = 1
        )
        unpivot include nulls (_pii_note for _pii_place in (
            {%- for column in columns %}{{ places[column] }}{{ ', ' if not loop.last }}{% endfor -%}
        ))
    ),
    {%- endfor %}

    gathered as (
        select _pii_row, array_agg(_pii_note order by _pii_place) as _pii_notes
        from (
            {%- for keep in by_keep %}
            {%- set note = {'_pii_note': {'kind': '', 'keep': keep.split()} } %}
            select _pii_row, _pii_place, _pii_note
            from ({{ pii.scrubbed('notes_%d' % loop.index, note, names, identifiers) }})
            {{ 'union all' if not loop.last }}
            {%- endfor %}
        )
        group by _pii_row
    )

    select * replace (
        {%- for column, field in fields.items() %}
        {{ pii.pii_without_own(lists.item('_pii_notes', loop.index), [], field.kind) }} as {{ column }}{{ ',' if not loop.last }}
        {%- endfor %}
    )
    from (select * from digested as _pii_rows join gathered as _pii_gathered using (_pii_row))
{% endmacro %}
