{#- Lower case by Unicode's full rules, as in Python. -#}
{% macro sql_lower(text) %}
    {{ return(adapter.dispatch('sql_lower', 'dbt_shared')(text)) }}
{% endmacro %}

{#- DuckDB maps letter by letter, which misses the dotted İ and the sigma that ends a word. -#}
{% macro duckdb__sql_lower(text) %}
    {%- set cased, silent = '\\p{Lu}\\p{Ll}\\p{Lt}', "\\p{Mn}\\p{Me}\\p{Cf}\\p{Lm}\\p{Sk}''.:·‘’" -%}
    {%- set last_sigma = '([{0}][{1}]*)Σ([{1}]*(?:[^{0}{1}]|$))'.format(cased, silent) -%}
    {{ return(
        "lower(replace(regexp_replace({0}, '{1}', '\\1ς\\2', 'g'), 'İ', 'i' || chr(775)))".format(text, last_sigma)
    ) }}
{% endmacro %}

{% macro bigquery__sql_lower(text) %}
    {{ return('lower(' ~ text ~ ')') }}
{% endmacro %}
