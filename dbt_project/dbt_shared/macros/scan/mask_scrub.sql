{#- Free text with each PII value, and the row's own names and identifiers, replaced by a label. -#}
{% macro mask_scrub(column, names=[], identifiers={}, kind=none) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists, patterns = pii.sql_dialect(), pii.scan_dialect(), pii.pii_patterns() -%}
    {%- set text = sql.text(column) -%}
    {%- set normal = pii.pii_normalized(text) -%}
    {%- set is_odd = sql.matches(text, pii.sql_literal(pii.pii_spellings().any)) -%}
    {%- set has_name = '' -%}
    {#- Emails go first, as they hold names; numbers next, as a removed name can lay one bare. -#}
    {%- set scrubbed = pii.pii_without_patterns(text) -%}
    {%- if names -%}
        {%- set words = pii.pii_name_words(text, names) -%}
        {%- set has_name = ' or ' ~ words.may_occur -%}
        {%- set scrubbed = 'if(%s or %s, %s, %s)' % (words.may_occur, is_odd, pii.pii_without_names(scrubbed, words), scrubbed) -%}
    {%- endif -%}
    {%- set choice = 'case when {0} then {1} else {2} end'.format -%}
    {%- set labelled = pii.pii_labelled(scrubbed, patterns) -%}
    {%- set scrubbed = choice(sql.matches(text, pii.sql_literal(patterns.suspect)) ~ has_name, labelled, text) -%}
    {#- Identifiers go last, as one can be a part of an IBAN or a card number. -#}
    {%- if identifiers -%}
        {%- set own = pii.pii_identifiers(text, identifiers) -%}
        {%- set guard = sql.matches(text, pii.sql_literal(patterns.suspect ~ '|(?i)' ~ own.signs)) ~ own.or_verbatim -%}
        {%- set has_signs = sql.matches(text, pii.sql_literal('(?i)' ~ own.signs)) ~ own.or_verbatim -%}
        {%- set replaced = choice(has_signs, pii.pii_without_identifiers(scrubbed, own), labelled) -%}
        {%- set scrubbed = choice(guard ~ has_name, replaced, text) -%}
    {%- endif -%}
    {#- A cell with nothing to hide keeps its spelling. -#}
    {%- set scrubbed = lists.let(scrubbed, 'pii_cell', choice('pii_cell = %s or pii_cell = %s' % (text, normal), text, 'pii_cell')) -%}
    {#- Digits with no word beside them are a value of the column's kind that no pattern knows. -#}
    {%- if kind -%}
        {%- set word = '(?:^|\\s)[{spaced}]{{3,}}[.,:;!?]?(?:\\s|$)|[{unspaced}]'.format(**pii.pii_letters()) -%}
        {%- set is_bare = '%s and not %s' % (sql.matches('pii_cell', "'[0-9]'"), sql.matches('pii_cell', pii.sql_literal(word))) -%}
        {%- set scrubbed = lists.let(scrubbed, 'pii_cell', choice(is_bare, "'[%s]'" % kind, 'pii_cell')) -%}
    {%- endif -%}
    {{ scrubbed }}
{%- endmacro %}
