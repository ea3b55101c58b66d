{#-
    The rows with `_shift_days`, their person's offset; NULL where the person is not known.
    `people` is the name that sets their offsets apart from those of other entities.
    `key` is the columns that start the way to the person, with their kinds. Each of `lookups` is a step on
    that way: the record of `entity` that has the key so far in `by` gives the next key.
-#}
{% macro with_shift_days(rows, people, key, lookups=[]) %}
    {%- set pii = dbt_shared | default(context) -%}
    with keyed_0 as (select *, {{ pii.key_text(key) }} as _person from {{ rows }})
    {%- for lookup in lookups %},
    keyed_{{ loop.index }} as (
        select own.* replace (found._next as _person)
        from keyed_{{ loop.index0 }} as own
        left join ({{ looked_up('keyed_%d' % loop.index0, lookup) }}) as found
            on own._person = found._person and own.ingest_date = found.ingest_date
    )
    {%- endfor %}
    select *, {{ pii.pii_shift_days('_person', people) }} as _shift_days from keyed_{{ lookups | length }}
{%- endmacro %}

{#- A key of one or more columns as one text; NULL if a part is missing. -#}
{% macro key_text(key) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set parts = [] -%}
    {%- for name, kind in key.items() -%}
        {%- do parts.append(pii.pii_canonical(pii.sql_name(name), kind)) -%}
    {%- endfor -%}
    {{ return('(%s)' % parts | join(' || chr(31) || ')) }}
{% endmacro %}

{#-
    What each key of each day leads to, by its newest record up to that day or, where the plan names
    snapshots, in that day's snapshot. One sort serves all the days, where a join would pair them all.
-#}
{% macro looked_up(rows, lookup) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set plan = build_plan() -%}
    {%- set snapshots = plan.get('snapshots', {}).get(lookup.entity) -%}
    {%- if snapshots or plan.days == [] -%}
        {%- set is_read = on_days((snapshots or {}).values() | unique | sort) -%}
    {%- else -%}
        {%- set is_read = 'ingest_date <= ' ~ ("date '%s'" % plan.days | last if plan else ingest_day()) -%}
    {%- endif -%}
    select _person, ingest_date, _next
    from (
        select
            _person, ingest_date, _is_asked,
            last_value(_next ignore nulls) over (
                partition by _person, _snapshot order by ingest_date, _is_asked, _next
                rows between unbounded preceding and current row
            ) as _next
        from (
            select distinct
                _person, ingest_date, 1 as _is_asked, {{ pii.sql_dialect().text('null') }} as _next,
                {% if snapshots -%}
                case ingest_date
                    {%- for day, snapshot in snapshots.items() %} when date '{{ day }}' then date '{{ snapshot }}'{% endfor %}
                end
                {%- else %}0{% endif %} as _snapshot
            from {{ rows }}
            union all
            select
                {{ pii.key_text(lookup.by) }}, ingest_date, 0, {{ pii.key_text(lookup.gives) }},
                {{ 'ingest_date' if snapshots else 0 }}
            from {{ builtins.ref(lookup.entity ~ '_pii') }} as _this_row
            where {{ is_read }}
        ) as keys_and_records
    ) as in_order
    where _is_asked = 1
{%- endmacro %}
