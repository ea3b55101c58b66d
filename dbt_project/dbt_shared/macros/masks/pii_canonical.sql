{#-
    The one form of a value, however it was written; NULL for a blank. Unicode is composed and
    invisible characters go. A value of no kind keeps its case, unless it is an email address.
-#}
{% macro pii_canonical(column, kind) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, text = pii.sql_dialect(), pii.sql_text(column) -%}
    {%- set visible = sql.replace_all(text, pii.sql_literal('[\\p{Cf}\\x{34f}\\x{fe00}-\\x{fe0f}]+'), "''") -%}
    {%- set clean = sql.composed(pii.sql_trim(visible)) -%}
    {%- if kind in ('PHONE', 'SSN', 'PAYMENT', 'ACCOUNT') -%}
        {{ return("nullif({0}, '')".format(pii.pii_canonical_number(clean, kind))) }}
    {%- endif -%}
    {#- Most values are plain ASCII, and skip the slow steps. -#}
    {%- if kind in pii.pii_catalogue() -%}
        {%- set plain, quick = '^[\\w@.+-]+$', 'lower(' ~ text ~ ')' -%}
        {%- set slow = pii.pii_canonical_email(clean) if kind == 'EMAIL' else pii.sql_lower(clean) -%}
    {%- else -%}
        {%- set plain, quick = '^(?:[\\w.+-]+|[a-z0-9@_.+-]+)$', text -%}
        {%- set is_email = sql.matches(text, pii.sql_literal('@[^@\\s]+\\.[^@\\s]')) -%}
        {%- set slow = 'if({0}, {1}, {2})'.format(is_email, pii.pii_canonical_email(clean), clean) -%}
    {%- endif -%}
    {{ return("case when {0} then {1} else nullif({2}, '') end".format(
        sql.matches(text, pii.sql_literal(plain)), quick, slow
    )) }}
{% endmacro %}

{#- The address in `name <address>`, `address (name)` or `mailto:address`. -#}
{% macro pii_canonical_email(text) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set address = '(?:mailto:)?([^<>()\\s]+@[^<>()\\s]+)' -%}
    {%- set wrapped = '(?i)^(?:[^<>]*<\\s*{0}\\s*>|{0}(?:\\s*\\(.*\\))?)$'.format(address) -%}
    {{ return(pii.sql_lower(
        pii.sql_dialect().replace_all(text, pii.sql_literal(wrapped), pii.sql_literal('\\1\\2'))
    )) }}
{% endmacro %}

{#- Without separators. Letters stay, since they are part of an IBAN and of many national ids. -#}
{% macro pii_canonical_number(text, kind) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set digits = "translate({0}, '０１２３４５６７８９', '0123456789')".format(text) -%}
    {%- set dialling = '^\\PN*00|^\\PN+|\\(0\\)|' if kind == 'PHONE' else '' -%}
    {%- set noise = pii.sql_literal(dialling ~ '[^\\pL\\pN]') -%}
    {{ return('lower({0})'.format(pii.sql_dialect().replace_all(digits, noise, "''"))) }}
{% endmacro %}
