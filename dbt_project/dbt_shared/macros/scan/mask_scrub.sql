{#- Free text with each PII value, and the row's own names and identifiers, replaced by a label. -#}
{% macro mask_scrub(column, names=[], identifiers={}, kind=none) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set text, let = pii.sql_dialect().text(column), pii.scan_dialect().let -%}
    {%- set scrubbed = pii.pii_without_identifiers(text, identifiers, otherwise=pii.pii_without_patterns(text)) -%}
    {#- A cell with nothing to hide keeps its spelling. -#}
    {%- set spelt = 'if(_pii_cell = {0} or _pii_cell = {1}, {0}, _pii_cell)'.format(text, pii.pii_normalized(text)) -%}
    {%- set result = let(let(scrubbed, '_pii_cell', spelt), '_pii_kept', pii.pii_without_own('_pii_kept', names, kind)) -%}
    {#- The CASE changes no value. It is a tag for the gate, which reads a model's SQL. -#}
    case 'pii_scrubbed' when 'pii_scrubbed' then {{ result }} end
{%- endmacro %}

{#- The last step of SCRUB: the row's own names, and a bare value of the column's `kind`. -#}
{% macro pii_without_own(text, names, kind) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql = pii.sql_dialect() -%}
    {%- set scrubbed = pii.pii_without_names(text, names) if names else text -%}
    {%- if not kind -%}
        {{ return(scrubbed) }}
    {%- endif -%}
    {#- Digits with no word beside them are a value of that kind which no pattern knows. -#}
    {%- set word = '(?:^|\\s)[{spaced}]{{3,}}[.,:;!?]?(?:\\s|$)|[{unspaced}]'.format(**pii.pii_letters()) -%}
    {%- set is_bare = 'if(%s, false, %s)' % (sql.matches('_pii_cell', pii.sql_literal(word)), sql.matches('_pii_cell', "'[0-9]'")) -%}
    {{ return(pii.scan_dialect().let(scrubbed, '_pii_cell', "if(%s, '[%s]', _pii_cell)" % (is_bare, kind))) }}
{% endmacro %}
