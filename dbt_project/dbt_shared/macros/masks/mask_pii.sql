{% macro mask_pii(column, pii_type) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set catalogue, tiers, environment = pii.pii_catalogue(), pii.pii_tiers(), pii.pii_environment() -%}
    {%- set kind = pii_type | string | trim | upper -%}
    {%- set mask = pii.pii_default_mask(kind, column) if kind in catalogue else kind -%}
    {%- if mask == 'BY_ENVIRONMENT' -%}
        {%- set mask = pii.pii_mask_by_environment(environment, catalogue.get(kind, {}).get('risk')) -%}
        {%- if mask == 'NONE' -%}
            {{ return(pii.sql_text(column)) }}
        {%- endif -%}
    {%- endif -%}
    {%- set macros = {} -%}
    {%- for name, entry in pii.pii_masks().items() if entry.macro and name not in ('LABEL', 'SHIFT') -%}
        {%- do macros.update({name: entry.get('macro_by_kind', {}).get(kind, entry.macro)}) -%}
    {%- endfor -%}
    {%- if mask == 'TOKEN' and kind in catalogue -%}
        {{ return(pii.mask_token(column, kind)) }}
    {%- elif mask in macros -%}
        {{ return(pii[macros[mask]](column)) }}
    {%- elif mask in tiers -%}
        {{ return(pii.bucket(column, tiers[mask])) }}
    {%- elif mask == 'SHIFT' -%}
        {{ exceptions.raise_compiler_error("SHIFT needs a person. Call mask_shift('%s', '<their key>', '<their entity>')." % column) }}
    {%- elif mask == 'DROP' -%}
        {#- An expression cannot remove its own column. -#}
        {{ return(pii.sql_dialect().text('null')) }}
    {%- endif -%}
    {{ exceptions.raise_compiler_error(
        "Unknown PII type '{0}' for {1}. Use a kind ({2}) or a mask ({3}, DROP).".format(
            pii_type, column, catalogue | join(', '), (macros | list + tiers | list) | join(', ')
        )
    ) }}
{% endmacro %}
