{#- One query over all rows. It gives (scan_group, column_name, kind, cells) per finding, never a value. -#}
{% macro pii_scan(relation, columns, by=none) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, patterns, keys = pii.sql_dialect(), pii.pii_patterns(), pii.pii_keys() -%}
    {%- set kinds = keys.kinds | list -%}
    {%- set names = {'cell_0': ''} -%}
    {#- Whole files share these columns' values, so each value is searched once. -#}
    {%- set no_text = 'cast(null as %s)' % sql.types.STRING -%}
    {%- set varied, repeated = {'cell_0': no_text}, {'cell_0': no_text} -%}
    {%- for column in columns -%}
        {%- set text, place = pii.pii_cell_text(column), 'cell_' ~ loop.index -%}
        {%- if text -%}
            {%- do names.update({place: column.name}) -%}
            {%- do (repeated if column.name in ['_run_id', '_source_file'] else varied).update({place: text}) -%}
        {%- endif -%}
    {%- endfor -%}
with pii_cells as (
    select scan_group, place, cell, 1 as copies
    from ({{ pii.pii_suspect_rows(pii.pii_scanned_rows(relation, by or no_text, varied), varied) }})
    unpivot (cell for place in ({{ varied | join(', ') }}))
    union all
    select scan_group, place, cell, copies
    from (
        select scan_group, {{ repeated | join(', ') }}, count(*) as copies
        from ({{ pii.pii_scanned_rows(relation, by or no_text, repeated) }})
        group by scan_group, {{ repeated | join(', ') }}
    )
    unpivot (cell for place in ({{ repeated | join(', ') }}))
),

pii_suspects as (
    select scan_group, place, {{ pii.pii_normalized('cell') }} as plain, sum(copies) as copies
    from pii_cells
    where {{ sql.matches('cell', pii.sql_literal(patterns.suspect)) }}
    group by scan_group, place, cell
),

pii_labels as (
    select
        scan_group, place, copies,
        if(without_emails = plain, '', chr(31) || 'EMAIL')
        || if({{ pii.pii_may_match('without_emails') }}, {{ pii.pii_labelled('without_emails', patterns, tally=true) }}, '')
        || if({{ sql.matches('plain', pii.sql_literal(keys.sign)) }}, {{ pii.pii_without_keyed('plain', keys, tally=true) }}, '') as labels
    from (select *, {{ pii.pii_replaced('plain', patterns.email_steps) }} as without_emails from pii_suspects)
),

pii_tallies as (
    select
        scan_group, place,
        {%- for kind in kinds %}
        sum(if({{ sql.contains('labels', "chr(31) || '%s'" % kind) }}, copies, 0)) as {{ kind | lower }}_cells,
        {%- endfor %}
        {#- A repeated value is no new evidence, so these three leave out the copies. #}
        {%- for word in ['run', 'issuer', 'luhn'] %}
        sum(array_length(split(labels, chr(31) || '{{ word }}')) - 1) as with_{{ word }},
        {%- endfor %}
        {{ sql.count_if(sql.contains('labels', "chr(31) || 'run'")) }} as run_cells,
        sum(if(
            {{ sql.contains('labels', "chr(31) || 'luhn'") }} or {{ sql.contains('labels', "chr(31) || 'PAYMENT'") }}, copies, 0
        )) as luhn_cells
    from pii_labels
    group by scan_group, place
)

select
    scan_group,
    case place
        {%- for place, name in names.items() %}
        when '{{ place }}' then {{ pii.sql_literal(name) }}
        {%- endfor %}
    end as column_name,
    kind,
    cast(cells as {{ sql.types.INTEGER }}) as cells
from (
    select
        scan_group, place,
        {%- for kind in kinds if kind != 'PAYMENT' %}
        {{ kind | lower }}_cells as {{ kind }},
        {%- endfor %}
        if(
            {#- A cell alone has no column to excuse it, so one that is reported among others is reported alone. #}
            with_luhn = with_run or run_cells = 1
            or (with_luhn > 1 and with_luhn * 2 >= with_run)
            {#- Chance passes one in ten; this is four standard deviations above that. #}
            or with_luhn >= 0.1 * with_issuer + 1.2 * sqrt(with_issuer) + 1,
            luhn_cells,
            payment_cells
        ) as PAYMENT
    from pii_tallies
)
unpivot (cells for kind in ({{ kinds | join(', ') }}))
where cells > 0
{%- endmacro %}

{% macro pii_scanned_rows(relation, group, cells) -%}
    select {{ group }} as scan_group {%- for place, text in cells.items() %}, {{ text }} as {{ place }}{% endfor %}
    from {{ relation }}
{%- endmacro %}
