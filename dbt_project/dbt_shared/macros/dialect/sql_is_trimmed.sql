{#- True for most texts that need no trimming: those with a visible ASCII character at each end. -#}
{% macro sql_is_trimmed(text) %}
    {{ return("{0} between '!' and '~' and substr({0}, -1) between '!' and '~'".format(text)) }}
{% endmacro %}
