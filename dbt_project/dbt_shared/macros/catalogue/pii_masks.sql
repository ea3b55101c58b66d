{#- The mask that BY_ENVIRONMENT stands for. NONE leaves the value readable. -#}
{% macro pii_mask_by_environment(environment, risk) %}
    {{ return('FULL' if environment == 'prod' else 'NONE' if environment == 'dev' and risk == 'MEDIUM' else 'PARTIAL') }}
{% endmacro %}

{#- The macro that applies each mask to a value of this kind. -#}
{% macro pii_mask_macros(kind) %}
    {{ return({
        'FULL': 'mask_full', 'REDACTED': 'mask_redacted', 'TOKEN': 'mask_token', 'YEAR': 'mask_dob',
        'SHA256': 'mask_sha256', 'SHA512': 'mask_sha512', 'SCRUB': 'mask_scrub',
        'PARTIAL': {'SSN': 'mask_ssn', 'PHONE': 'mask_phone'}.get(kind, 'mask_partial_last4'),
    }) }}
{% endmacro %}
