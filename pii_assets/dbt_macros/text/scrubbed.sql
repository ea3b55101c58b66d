{#-
    A relation's rows with SCRUB applied to `fields`: {column: {kind, keep}}. `names` and
    `identifiers` are the row's own, as for `mask_scrub`; the plan adds those of its owners.
    Each distinct cell is worked on once, unless it may repeat one of its row's identifiers.
-#}
{% macro scrubbed(relation, fields, names, identifiers) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set plan = build_plan() -%}
    {%- set names, identifiers = names + plan.get('owner_names', []), dict(identifiers, **plan.get('owner_identifiers', {})) -%}
    {%- set learned = plan.get('learned', {'words': 'words', 'endings': 'endings', 'weights': 'weights'}) -%}
    {%- set cells, by_keep = [], {} -%}
    {%- for column, field in fields.items() -%}
        {%- set text = pii.sql_dialect().text(column) -%}
        {%- do cells.append('%s as _cell_%d' % (pii.pii_without_identifiers(text, identifiers, otherwise=text), loop.index)) -%}
        {%- do by_keep.setdefault(field.keep | join(' '), []).append(loop.index) -%}
    {%- endfor -%}
    with with_cells as (
        select *, {{ cells | join(', ') }}
        from (select * from {{ relation }}) as _this_row {{ plan.get('owner_joins', '') }}
    )

    {%- for keep, numbers in by_keep.items() %}
        {%- set columns = '_cell_' ~ numbers | join(', _cell_') %}
        {%- set distinct = 'select distinct cell from (select {0} from with_cells) unpivot (cell for field in ({0}))'.format(columns) %},
    scrubbed_{{ loop.index }} as ({{ pii.scrubbed_cells(distinct, learned, keep.split()) }})
    {%- endfor %}

    select * replace (
        {%- for column, field in fields.items() %}
        {{ pii.pii_without_own('_scrubbed_%d' % loop.index, names, field.kind) }} as {{ column }}{{ ',' if not loop.last }}
        {%- endfor %}
    )
    from (
        select
            with_cells.*
            {%- for number in range(1, fields | length + 1) %},
            coalesce(of_{{ number }}.scrubbed, _cell_{{ number }}) as _scrubbed_{{ number }}
            {%- endfor %}
        from with_cells
        {%- for numbers in by_keep.values() %}
            {%- set source = 'scrubbed_%d' % loop.index %}
            {%- for number in numbers %}
        left join {{ source }} as of_{{ number }} on of_{{ number }}.cell = _cell_{{ number }}
            {%- endfor %}
        {%- endfor %}
    )
{% endmacro %}
