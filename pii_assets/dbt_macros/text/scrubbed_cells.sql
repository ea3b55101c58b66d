{#- (cell, scrubbed) for those of a query's distinct cells that have something to hide. -#}
{% macro scrubbed_cells(cells, learned, keep=[]) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, literal, digest = pii.sql_dialect(), pii.sql_literal, pii.text_dialect().digest -%}
    {%- set letter = pii.pii_letters().spaced -%}
    {%- set runs = [
        ("(?:\\b[OD]')?\\[NAME\\](?:['-]\\[NAME\\])*", '[NAME]'),
        ('\\[ADDRESS\\](?:[ ,.#/-]*\\[ADDRESS\\])+', '[ADDRESS]'),
    ] -%}
    {#- Twice as fast as `translate`. -#}
    {%- set form = namespace(sql='text') -%}
    {%- for digit in '123456789' %}{% set form.sql = "replace(%s, '%s', '0')" % (form.sql, digit) %}{% endfor -%}
    with texts as (
        select *, {{ digest('cell') }} as cell_id, {{ digest('form') }} as id
        from (
            select *, {{ form.sql }} as form
            from (
                select cell, {{ pii.pii_replaced(pii.pii_without_patterns('cell'), [pii.birth_date_step(), pii.handle_step()]) }} as text
                from ({{ cells }})
            )
        )
    ),

    {#- Texts that differ only in their digits are judged once, and those with no word not at all. #}
    forms as (
        select id, any_value(form) as text
        from texts
        where {{ sql.matches('form', literal('(?:^|[^\\[A-Z])[%s]{2}' % letter)) }}
        group by id
    ),

    labels as ({{ pii.personal_tokens('forms', learned) }}),

    labelled as (
        select
            cell_id,
            string_agg(
                case
                    when label is null then token
                    when not {{ sql.matches('token', literal('^[0-9%s]' % letter)) }} then token
                    {#- A lone small letter, as in `<b>`, names nobody. #}
                    when label = '[NAME]' and {{ sql.matches('token', "'^[a-z]$'") }} then token
                    {%- for word in keep %}
                    when lower(rtrim(token, ' ')) = lower({{ literal(word) }}) then token
                    {%- endfor %}
                    else label || substr(token, length(rtrim(token, ' ')) + 1)
                end,
                '' order by place
            ) as scrubbed
        from ({{ pii.tokens_of('(select * from texts where id in (select id from labels))', 'cell_id, id') }}) as tokens
        left join labels using (id, place)
        group by cell_id
    )

    {#- A number may have passed for harmless beside a word that is now hidden. #}
    select cell, coalesce({{ pii.pii_without_patterns('labelled.scrubbed') }}, text) as scrubbed
    from texts
    left join (select cell_id, {{ pii.pii_replaced('scrubbed', runs) }} as scrubbed from labelled) as labelled using (cell_id)
    {#- A cell with nothing to hide keeps its spelling. #}
    where {{ sql.matches('coalesce(labelled.scrubbed, text)', literal('\\[[A-Z]+\\]')) }}
{% endmacro %}
