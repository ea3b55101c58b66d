{% macro mask_fake(column, kind=none) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set kind = kind | upper if kind else pii.pii_kind_of_name(column, pii.pii_catalogue()) -%}
    {%- set sql, fakes = pii.sql_dialect(), pii.pii_fakes() -%}
    {%- if kind not in fakes -%}
        {{ exceptions.raise_compiler_error(
            'FAKE needs the kind of {0}. Call mask_fake with one of {1}.'.format(column, fakes | join(', '))
        ) }}
    {%- endif -%}
    {%- set value = pii.pii_canonical(column, kind) -%}
    {%- set first = pii.pii_fake(fakes[kind], '_pii_value', '_pii_pick') -%}
    {%- set second = pii.pii_fake(fakes[kind], '_pii_value', '_pii_pick + 1') -%}
    {#- By its ending, since a phone number is the same with or without its country's code. -#}
    {%- set is_own = 'ends_with({0}, {1})'.format(pii.pii_bare('_pii_first'), pii.pii_bare('_pii_value')) -%}
    {%- set fake = pii.sql_let(first, '_pii_first', 'if({0}, {1}, _pii_first)'.format(is_own, second)) -%}
    {{ return(pii.sql_let(pii.pii_keyed_number(value, 'fake'), '_pii_pick', pii.sql_let(value, '_pii_value', fake))) }}
{% endmacro %}

{#- The fake that a number picks, in the form that fits the value. -#}
{% macro pii_fake(forms, value, number) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, choices = pii.sql_dialect(), [] -%}
    {%- for form in forms -%}
        {%- set parts = [] -%}
        {%- for part in form.parts -%}
            {%- if part is string -%}
                {%- do parts.append(pii.sql_literal(part)) -%}
            {%- elif part is number -%}
                {%- do parts.append("lpad({0}, {1}, '0')".format(sql.text('mod(%s, %d)' % (number, 10 ** part)), part)) -%}
            {%- else -%}
                {%- set words = "['" ~ part | join("', '") ~ "']" -%}
                {%- do parts.append(pii.scan_dialect().item(words, 'mod(%s, %d) + 1' % (number, part | length))) -%}
            {%- endif -%}
        {%- endfor -%}
        {%- set fits = sql.matches(value, pii.sql_literal(form.when)) if form.when else 'true' -%}
        {%- do choices.append('when {0} then {1}'.format(fits, parts | join(' || '))) -%}
    {%- endfor -%}
    {{ return('case {0} end'.format(choices | join(' '))) }}
{% endmacro %}

{#- Only the letters and digits, in lower case. -#}
{% macro pii_bare(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {{ return('lower({0})'.format(pii.sql_dialect().replace_all(text, pii.sql_literal('[^\\pL\\pN]+'), "''"))) }}
{% endmacro %}
