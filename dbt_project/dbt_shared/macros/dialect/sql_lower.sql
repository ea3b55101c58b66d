{#- Lower case by Unicode's full rules, as in Python. -#}
{% macro sql_lower(text) %}
    {{ return(adapter.dispatch('sql_lower', 'dbt_shared')(text)) }}
{% endmacro %}

{#- DuckDB maps letter by letter, which misses the dotted İ and the sigma that ends a word.
    The sigma's pattern takes milliseconds to compile. Inside a `let`, that waits until a text needs it. -#}
{% macro duckdb__sql_lower(text) %}
    {%- set let = (dbt_shared | default(context)).scan_dialect().let -%}
    {%- set cased, silent = '\\p{Lu}\\p{Ll}\\p{Lt}', "\\p{Mn}\\p{Me}\\p{Cf}\\p{Lm}\\p{Sk}''.:·‘’" -%}
    {%- set last_sigma = '([{0}][{1}]*)Σ([{1}]*(?:[^{0}{1}]|$))'.format(cased, silent) -%}
    {%- set greek = let('_pii_cased', '_pii_greek', "regexp_replace(_pii_greek, '%s', '\\1ς\\2', 'g')" % last_sigma) -%}
    {%- set ended = let(text, '_pii_cased', "if(contains(_pii_cased[2:], 'Σ'), %s, _pii_cased)" % greek) -%}
    {{ return("lower(replace(%s, 'İ', 'i' || chr(775)))" % ended) }}
{% endmacro %}

{% macro bigquery__sql_lower(text) %}
    {{ return('lower(' ~ text ~ ')') }}
{% endmacro %}
