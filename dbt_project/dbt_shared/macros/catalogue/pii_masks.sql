{#-
    Every mask. The other macros and Python both read this, and keep no list of their own.

    reveals      How much it leaves readable, from 0 (nothing) to 10 (all). A higher number is a weaker mask.
    suffix       What follows the field's name in the datapool.
    macro        What applies it. `arguments` are those that follow the column.
    types, kinds The fields that it takes; by default, all. PII is the kind of a field that has no other.
    gives        The column's type: STRING, or as listed for the field's type. `*` is any type.
    nameable     An entity may ask for it by `mask`. The rest are defaults, or say what became of a column.
    alone        It cannot be one of several masks on a field.
    distinct     Different values stay different, so the column can be joined and searched.
    per_person   Its value stands for one person, so a mart may not show it.
    quasi        With other such columns, it can single a person out.
    coarse       It may repeat a raw value, or a part of one, and that is no leak.
    explanation, example, visible    For people who read no SQL. The examples are invented.
-#}
{% macro pii_masks() %}
    {{ return({
        'DROP': {
            'reveals': 0, 'nameable': true, 'alone': true,
            'explanation': 'The column is left out.',
            'example': ['blood group AB', '(no column)'],
            'visible': 'Nothing.',
        },
        'REDACTED': {
            'reveals': 1, 'suffix': '_masked', 'macro': 'mask_redacted', 'nameable': true, 'per_person': true,
            'explanation': 'Every value becomes the same word.',
            'example': ['Prefers calls after six', 'REDACTED'],
            'visible': 'Whether there was a value.',
        },
        'LABEL': {
            'reveals': 1, 'macro': 'mask_label', 'arguments': ['kind'], 'per_person': true,
            'explanation': 'Every value becomes the name of its kind.',
            'example': ['Nora Example', '[NAME]'],
            'visible': 'Whether there was a value.',
        },
        'FULL': {
            'reveals': 2, 'suffix': '_masked', 'macro': 'mask_full', 'nameable': true, 'per_person': true,
            'explanation': 'Each character becomes a star.',
            'example': ['Nora', '****'],
            'visible': 'How long the value is.',
        },
        'FAKE': {
            'reveals': 3, 'suffix': '_fake', 'macro': 'mask_fake', 'arguments': ['kind'], 'nameable': true,
            'types': ['STRING', 'INTEGER'], 'per_person': true,
            'kinds': ['NAME', 'EMAIL', 'PHONE', 'ADDRESS', 'SSN', 'ACCOUNT', 'PAYMENT', 'IP', 'ID'],
            'explanation': 'The value is replaced by an invented one of its kind, which a secret key picks.',
            'example': ['Nora Example', 'Morgan Whitlock'],
            'visible': 'Which rows are likely to have the same value.',
        },
        'TOKEN': {
            'reveals': 4, 'suffix': '_hash', 'macro': 'mask_token', 'arguments': ['kind'], 'nameable': true,
            'distinct': true, 'per_person': true,
            'explanation': 'The value is replaced by a code that only a secret key can make.',
            'example': ['nora@example.net', '7c1e09b4…'],
            'visible': 'Which rows have the same value, in every table. Whoever has the key can test a guess.',
        },
        'INCOME_TIER': {
            'reveals': 5, 'quasi': true,
            'explanation': 'The amount is replaced by the band that it falls in.',
            'example': ['64000', 'Middle'],
            'visible': 'The band.',
        },
        'CREDIT_TIER': {
            'reveals': 5, 'quasi': true,
            'explanation': 'The score is replaced by the band that it falls in.',
            'example': ['709', 'Good'],
            'visible': 'The band.',
        },
        'YEAR': {
            'reveals': 5, 'suffix': '_masked', 'macro': 'mask_dob', 'gives': {'*': 'DATE'},
            'per_person': true, 'quasi': true,
            'explanation': 'The date becomes 1 January of its year.',
            'example': ['1990-05-15', '1990-01-01'],
            'visible': 'The year.',
        },
        'AGE': {
            'reveals': 5, 'gives': {'*': 'INTEGER'}, 'quasi': true,
            'explanation': 'The birth date is replaced by the age that the person reaches in the year of delivery.',
            'example': ['1990-05-15', '36'],
            'visible': 'The year of birth.',
        },
        'DOMAIN': {
            'reveals': 5, 'suffix': '_domain', 'macro': 'mask_domain', 'nameable': true,
            'types': ['STRING'], 'kinds': ['EMAIL', 'PII'], 'quasi': true, 'coarse': true,
            'explanation': 'Of an email address, only what follows the @ is kept.',
            'example': ['nora@Example.net', 'example.net'],
            'visible': 'The mail provider or employer. A private domain may name its owner.',
        },
        'AREA': {
            'reveals': 5, 'suffix': '_area', 'macro': 'mask_area', 'arguments': ['type'], 'nameable': true,
            'types': ['STRING', 'INTEGER', 'NUMERIC', 'FLOAT'], 'kinds': ['ADDRESS', 'PII'],
            'gives': {'NUMERIC': 'FLOAT', 'FLOAT': 'FLOAT'}, 'quasi': true, 'coarse': true,
            'explanation': 'A postcode keeps its first part, and a coordinate one decimal.',
            'example': ['94110-1234', '941'],
            'visible': 'The district, or the place to about 11 km.',
        },
        'PARTIAL': {
            'reveals': 6, 'suffix': '_masked', 'macro': 'mask_partial_last4', 'nameable': true,
            'macro_by_kind': {'SSN': 'mask_ssn', 'PHONE': 'mask_phone'}, 'per_person': true,
            'explanation': 'All but the last four characters are hidden.',
            'example': ['4111111111111111', '************1111'],
            'visible': 'The last four characters, and mostly the length.',
        },
        'SHIFT': {
            'reveals': 7, 'suffix': '_shifted', 'macro': 'mask_shift', 'arguments': ['person', 'people', 'type'],
            'nameable': true, 'types': ['DATE', 'TIMESTAMP'], 'gives': {'DATE': 'DATE', 'TIMESTAMP': 'TIMESTAMP'},
            'coarse': true,
            'explanation': "All of a person's dates move by one secret number of days, up to a year.",
            'example': ['2026-03-02', '2025-10-19'],
            'visible': "The order of a person's events, the time between them, and the time of day."
                ~ ' Whoever knows one true date of a person can work out the others.',
        },
        'SCRUB': {
            'reveals': 8, 'macro': 'mask_scrub', 'nameable': true, 'alone': true, 'per_person': true,
            'explanation': 'In free text, each name, address and number that is found is replaced by its kind.',
            'example': ['Write to nora@example.net', 'Write to [EMAIL]'],
            'visible': 'The rest of the text, with whatever the search has missed.',
        },
        'SHA256': {
            'reveals': 9, 'suffix': '_hash', 'macro': 'mask_sha256', 'nameable': true,
            'distinct': true, 'per_person': true,
            'explanation': 'The value is replaced by a code that anybody can make from it.',
            'example': ['nora@example.net', '3f9a52d0…'],
            'visible': 'The value itself, to whoever has a list of likely values.',
        },
        'SHA512': {
            'reveals': 9, 'suffix': '_hash', 'macro': 'mask_sha512', 'nameable': true,
            'distinct': true, 'per_person': true,
            'explanation': 'The value is replaced by a long code that anybody can make from it.',
            'example': ['nora@example.net', 'b81d6e47…'],
            'visible': 'The value itself, to whoever has a list of likely values.',
        },
        'HAND-WRITTEN': {
            'reveals': 9, 'per_person': true,
            'explanation': "A model's own SQL makes it from a raw value. The scan has found no copy of that value.",
            'example': ['Nora', 'N.'],
            'visible': 'Whatever that SQL keeps.',
        },
        'NONE': {
            'reveals': 10, 'per_person': true,
            'explanation': 'The value is not masked.',
            'example': ['Nora', 'Nora'],
            'visible': 'Everything.',
        },
    }) }}
{% endmacro %}

{#- The mask that BY_ENVIRONMENT stands for. NONE leaves the value readable. -#}
{% macro pii_mask_by_environment(environment, risk) %}
    {{ return('FULL' if environment == 'prod' else 'NONE' if environment == 'dev' and risk == 'MEDIUM' else 'PARTIAL') }}
{% endmacro %}
