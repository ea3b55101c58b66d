{#- Text with each run of base64 that decodes to text replaced by that text. -#}
{% macro pii_from_base64(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, lists, spellings = pii.sql_dialect(), pii.scan_dialect(), pii.pii_spellings() -%}
    {%- set letters = "translate(_pii_run, '-_=' || chr(10) || chr(13) || chr(31), '+/')" -%}
    {%- set padded = "_pii_letters || repeat('=', mod(4 - mod(length(_pii_letters), 4), 4))" -%}
    {%- set decoded = lists.let(letters, '_pii_letters', lists.from_base64(padded)) -%}
    {%- set is_text = 'not ' ~ sql.matches('_pii_decoded', pii.sql_literal(spellings.binary)) -%}
    {%- set part = 'if(starts_with(_pii_run, chr(31)) and %s, %s, _pii_run)' % (
        sql.matches('_pii_run', pii.sql_literal(spellings.base64)),
        lists.let(decoded, '_pii_decoded', 'if(%s, _pii_decoded, _pii_run)' % is_text),
    ) -%}
    {%- set result = namespace(text=text) -%}
    {%- for run in spellings.base64_runs -%}
        {%- set parts = 'split(%s, chr(30))' % pii.pii_replaced(result.text, [(run, '\x1e\x1f\\0\x1e')]) -%}
        {%- set result.text = "replace(%s, chr(31), '')" % lists.join(lists.map(parts, '_pii_run', part)) -%}
    {%- endfor -%}
    {{ return(result.text) }}
{% endmacro %}
