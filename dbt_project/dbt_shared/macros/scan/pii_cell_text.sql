{#- A column's cells as text to scan, or none if its type cannot hold a value of any kind. -#}
{% macro pii_cell_text(column) %}
    {% set pii = dbt_shared | default(context) %}
    {% set sql, lists = pii.sql_dialect(), pii.scan_dialect() %}
    {% set name, type = pii.sql_name(column.name), column.type | upper %}
    {% set base = type.split('(')[0].split('<')[0] | trim %}
    {#- A column's kind works as the same word does in a sentence: "ssn 123456789". -#}
    {% set cue = {'SSN': 'ssn', 'PAYMENT': 'card', 'PHONE': 'phone', 'IP': 'ip'}.get(column.get('kind')) %}
    {% set least = 10 ** (6 if cue else 11) %}

    {% if type.endswith(']') or base in ['ARRAY', 'STRUCT', 'RECORD', 'MAP', 'UNION', 'JSON', 'VARIANT'] %}
        {% set text = lists.json(name) %}
    {% elif base in ['BLOB', 'BYTES', 'BYTEA'] %}
        {% set text = lists.decode(name) %}
    {% elif modules.re.fullmatch('U?(BIG|HUGE)?INT(EGER|64)?|(BIG)?(NUMERIC|DECIMAL)|BIGNUM', base) %}
        {% set text = 'case when %s >= %d then %s end' % (name, least, sql.text(name)) %}
    {% elif modules.re.fullmatch('FLOAT.*|DOUBLE.*|REAL', base) %}
        {% set text = 'case when {0} between {1} and 9e18 and {0} = floor({0}) then {2} end'.format(
            name, least, sql.text(sql.try_cast(name, sql.types.INTEGER))
        ) %}
    {% elif modules.re.fullmatch('BOOL.*|DATE.*|TIME.*|INTERVAL|U?(TINY|SMALL)INT|UUID|BIT|GEO.*|RANGE', base) %}
        {{ return(none) }}
    {% else %}
        {% set text = sql.text(name) %}
    {% endif %}
    {% set text = pii.pii_without_fakes(text) if column.get('has_fakes') else text %}
    {{ return("'" ~ cue ~ " ' || " ~ text if cue else text) }}
{% endmacro %}
