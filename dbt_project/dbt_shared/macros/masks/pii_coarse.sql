{#- Changes no value. It shows the gate, which reads a model's SQL, that this is a coarse mask's result. -#}
{% macro pii_coarse(result) %}
    {{ return("case 'pii_coarse' when 'pii_coarse' then {0} end".format(result)) }}
{% endmacro %}
