{#- Text with each run of base64 that decodes to text replaced by that text. -#}
{% macro pii_from_base64(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists, spellings = pii.sql_dialect(), pii.scan_dialect(), pii.pii_spellings() -%}
    {%- set letters = "translate(pii_run, '-_=' || chr(10) || chr(13) || chr(31), '+/')" -%}
    {%- set padded = "pii_letters || repeat('=', mod(4 - mod(length(pii_letters), 4), 4))" -%}
    {%- set decoded = lists.let(letters, 'pii_letters', lists.from_base64(padded)) -%}
    {%- set is_text = 'not ' ~ sql.matches('pii_decoded', pii.sql_literal(spellings.binary)) -%}
    {%- set part = 'if(starts_with(pii_run, chr(31)) and %s, %s, pii_run)' % (
        sql.matches('pii_run', pii.sql_literal(spellings.base64)),
        lists.let(decoded, 'pii_decoded', 'if(%s, pii_decoded, pii_run)' % is_text),
    ) -%}
    {%- set result = namespace(text=text) -%}
    {%- for run in spellings.base64_runs -%}
        {%- set parts = 'split(%s, chr(30))' % pii.pii_replaced(result.text, [(run, '\x1e\x1f\\0\x1e')]) -%}
        {%- set result.text = "replace(%s, chr(31), '')" % lists.join(lists.map(parts, 'pii_run', part)) -%}
    {%- endfor -%}
    {{ return(result.text) }}
{% endmacro %}
