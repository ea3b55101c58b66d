{#- SQL for a row's own identifiers: their `parts` by kind, and `may_occur`, which dismisses most rows.
    `verbatim` are those that have no usual other spellings. `occurs` looks for a squashed part in `_pii_squashed`. -#}
{% macro pii_identifiers(text, identifiers) %}
    {% set pii = dbt_shared | default(context) %}
    {% set sql, lists = pii.sql_dialect(), pii.scan_dialect() %}
    {% set squashed = "replace(replace(replace(replace(lower({0}), ' ', ''), '-', ''), '.', ''), '/', '')".format %}
    {% set parts = "split(replace({0}, chr(10), ','), ',')".format %}
    {% set values, verbatim, copied = {}, {}, [] %}
    {% for column, kind in identifiers.items() %}
        {% set value = sql.text(column) %}
        {% if kind == 'PHONE' %}
            {#- Its start differs from abroad. -#}
            {% set value = 'right(%s, 7)' % squashed(value) %}
        {% elif kind == 'DOB' %}
            {% set value = "concat(left({0}, 10), ',', {2}, {1}, left({0}, 4), ',', {1}, {2}, left({0}, 4))".format(
                value, 'substr(%s, 6, 2)' % value, 'substr(%s, 9, 2)' % value
            ) %}
        {% elif kind != 'SSN' %}
            {% do verbatim.update({value: kind}) %}
            {#- Splitting is slow, and most values are one part. -#}
            {% do copied.append(' or case when %s or %s then %s else %s end' % (
                sql.contains(value, "','"),
                sql.contains(value, 'chr(10)'),
                lists.any(parts(value), '_pii_part', sql.contains(text, 'trim(_pii_part)')),
                sql.contains(text, value),
            )) %}
            {% set value = 'left(%s, 200)' % value %}
        {% endif %}
        {% do values.setdefault(kind, []).append("coalesce(%s, '')" % value) %}
    {% endfor %}
    {% set by_kind = {} %}
    {% for kind in values %}
        {% do by_kind.update({kind: parts(values[kind] | join(" || ',' || "))}) %}
    {% endfor %}
    {#- Six digits, a code of letters and digits, or a street; none of them before an `@`. -#}
    {% set signs = '(?:(?:\\d(?:[ ./-]{0,2}\\d){5}|[a-z]\\d|\\d[a-z])[a-z0-9]*|str|stra(?:\u00df|ss)e|weg|platz|(?:^|[^a-z])(?:%s))(?:$|[^a-z0-9@])'
        % 'street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|court|ct|place|boulevard|blvd|rue|calle|avenida' %}
    {{ return({
        'may_occur': sql.matches(text, pii.sql_literal('(?i)' ~ signs)) ~ copied | join,
        'occurs': ('length({0}) >= 4 and ' ~ sql.contains('_pii_squashed', '{0}')).format,
        'verbatim': verbatim,
        'squashed': squashed,
        'parts': by_kind,
        'squashed_parts': parts(squashed(values.values() | sum(start=[]) | join(" || ',' || "))),
    }) }}
{% endmacro %}
