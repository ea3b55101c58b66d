{#- SQL for finding a row's own identifiers in its text, in any case and however they are grouped.

    Nearly every row is dismissed by `signs`, a pattern that joins the scan's own at no cost, and by
    a plain search for the other values. The rest have their text `squashed` and searched for the pieces. -#}
{% macro pii_identifiers(text, identifiers) %}
    {% set pii = dbt_shared | default(context) %}
    {% set sql = pii.sql_dialect() %}
    {% set squashed = "replace(replace(replace(replace(lower({0}), ' ', ''), '-', ''), '.', ''), '/', '')".format %}
    {% set parts = "split(" ~ squashed("replace({0}, chr(10), ',')") ~ ", ',')" %}
    {% set values, by_kind, verbatim = [], {}, [] %}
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
            {% do verbatim.append(' or ' ~ sql.contains(text, value)) %}
            {% set value = 'left(%s, 200)' % value %}
        {% endif %}
        {% do values.append("coalesce(%s, '')" % value) %}
        {% do by_kind.setdefault(kind, []).append(values[-1]) %}
    {% endfor %}
    {% for kind, of_kind in by_kind.items() %}
        {% do by_kind.update({kind: parts.format(of_kind | join(" || ',' || "))}) %}
    {% endfor %}
    {#- Six digits, a code of letters and digits, or a street; none of them before an `@`. -#}
    {% set signs = '(?:(?:\\d(?:[ ./-]{0,2}\\d){5}|[a-z]\\d|\\d[a-z])[a-z0-9]*|str|stra(?:\u00df|ss)e|weg|platz|(?:^|[^a-z])(?:%s))(?:$|[^a-z0-9@])'
        % 'street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|court|ct|place|boulevard|blvd|rue|calle|avenida' %}
    {{ return({
        'signs': signs,
        'or_verbatim': verbatim | join,
        'squashed': squashed,
        'all_pieces': parts.format(values | join(" || ',' || ")),
        'pieces': by_kind,
    }) }}
{% endmacro %}
