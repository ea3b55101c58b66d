{#-
    The lake's records as a text column per field, and a row per element of the innermost array.
    `paths` gives each field's places in a record. A run adds the spellings that the files use.
-#}
{% macro lake_records(lake, paths) -%}
    {%- if not execute %}{{ return('') }}{% endif -%} {#- Parsing throws the SQL away. -#}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set json = pii.lake_dialect() -%}
    {#- Level 0 is the record, and each further level an element of an array in the one before. -#}
    {%- set arrays, leaves, values, no_lists = {}, {}, {}, {} -%}
    {%- for name, places in (build_plan().paths or paths).items() -%}
        {%- do values.update({name: []}) -%}
        {%- for place in places -%}
            {%- set at = namespace(level=0, keys=[]) -%}
            {%- for step in place -%}
                {%- if step == '[]' -%}
                    {%- do arrays.setdefault(at.level, []).append(json.array('_json_' ~ at.level, pii.json_path(at.keys))) -%}
                    {%- do no_lists.setdefault(pii.is_no_list(at.level, at.keys), name) -%}
                    {%- set at.level, at.keys = at.level + 1, [] -%}
                {%- else -%}
                    {%- do at.keys.append(step) -%}
                {%- endif -%}
            {%- endfor -%}
            {%- set path = pii.json_path(at.keys) -%}
            {%- do leaves.setdefault(at.level, []).append(path) -%}
            {%- do values[name].append(json.text('_texts_' ~ at.level, leaves[at.level] | length, path)) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- set source = namespace(sql='(select *, content as _json_0 from {0} where {1})'.format(lake | string, on_built_days())) -%}
    {%- for level, spellings in arrays | dictsort -%}
        {%- set source.sql = '(' ~ json.with_elements(source.sql, '_json_' ~ (level + 1), spellings | unique | join(', ')) ~ ')' -%}
    {%- endfor -%}
    {%- set parsed -%}
        (
            select
                *
                {%- for level, found in leaves.items() %},
                {{ json.texts('_json_' ~ level, found | join(', ')) }} as _texts_{{ level }}
                {%- endfor %}
            from {{ source.sql }}
        )
    {%- endset -%}
    {%- set cells = {} -%}
    {%- for texts in values.values() -%}
        {%- do cells.update({'_pii_%d' % loop.index: texts[0] if texts | length == 1 else 'coalesce(%s)' % texts | join(', ')}) -%}
    {%- endfor -%}
    select
        {%- for name in values %}
        _pii_{{ loop.index }} as {{ pii.sql_name(name) }},
        {%- endfor %}
        ingest_date, _source_file, ingested_at as _processed_at,
        _arrival, _record, _day_first, _decimal_comma,
        case
            when _reason is not null then _reason
            {%- for test, name in no_lists.items() %}
            when {{ test }} then {{ pii.sql_literal(name ~ ': bad type: its path expects a list') }}
            {%- endfor %}
        end as _reason
    from ({{ pii.with_each(parsed, [(pii.clean_text('_pii_each'), cells)], few=20) }}) as parsed
{%- endmacro %}

{#- Whether something else stands where an array should, which would be lost as NULLs. -#}
{% macro is_no_list(level, keys) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set json, parent, path = pii.lake_dialect(), '_json_' ~ level, pii.json_path(keys) -%}
    {%- set is_filled = pii.sql_dialect().matches(
        json.text(json.texts(parent, path), 1, path), pii.sql_literal('[^][{}\\s]')
    ) -%}
    {{ return('if(_json_{0} is null, {1} is null and {2}, false)'.format(level + 1, json.array(parent, path), is_filled)) }}
{% endmacro %}

{% macro clean_text(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {{ return("case when {0} then {1} else nullif({2}, '') end".format(
        pii.sql_is_trimmed(text), text, pii.sql_trim(text)
    )) }}
{% endmacro %}
