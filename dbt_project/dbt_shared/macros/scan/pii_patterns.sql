{#- The one source of the value patterns, for the scan, SCRUB and Python's redaction.

    RE2 has no look-around, so the steps work on marked text:
    1. Wrap each number in `<>`. This never depends on a neighbour that SCRUB replaces, which is
       why the scan finds nothing in SCRUB's output.
    2. Join a piece to whatever is glued to it. (Done within the first pattern, that overflows
       RE2's state cache and is a hundred times slower.) Move a cue such as `call me on` out of it.
    3. Label a piece that a shape matches whole. Cards and IBANs wait for their checksums as
       `;~c...;` (written as a card), `;~r...;` (a bare run) and `;~a...;`.
    In a step, `<`, `>`, `;` and `~` stand for the control characters in `marks`. -#}
{% macro pii_patterns() %}
    {% set pii = dbt_shared | default(context) %}
    {% set shapes, iban = pii.pii_shapes(), pii.pii_iban_pattern() %}
    {% set escape = '\\\\(?:[nrt]|u[0-9a-f]{4})' %}
    {% set gap = '[ _:=#.,"\'\\[-]{1,4}' %}
    {% set link = '(?:%s(?:me|us|him|her|back|on|at|is|was|number|num|no|nr|address))*%s' % (gap, gap) %}
    {% set cue = '(?:\\b|_|\\\\[nrt])(?:%s)' ~ link %}
    {% set any_cue = cue % shapes.cued.values() | map(attribute='words') | join('|') %}
    {% set after_cue, cued = {}, [] %}
    {% for kind, shape in shapes.cued.items() %}
        {% do cued.append('%s(?:%s)' % (cue % shape.words, shape.value)) %}
        {% do after_cue.update({kind: '(%s)<(%s)>' % (cue % shape.words, shape.value)}) %}
    {% endfor %}

    {% set numbers = [shapes.PAYMENT, shapes.SSN, shapes.IP, shapes.PHONE, shapes.digits] | join('|') %}
    {#- Taken whole, so that no value is seen in their second half. -#}
    {% set others = [
        '(?:[03-9]\\d|1[0-8]|2[1-9])\\d\\d(?:[ ]\\d{4}){2,}',
        '\\d\\d?(?::\\d\\d){1,2}',
        '\\d+\\(\\d+\\)',
        '(?:[a-z]+\\+?)?\\d[a-z0-9]*(?:[.+-]\\d[a-z0-9]*)*',
    ] | join('|') %}
    {% set piece = '%s|(?:%s)?(?:%s|%s)|%s|%s|%s'
        % (iban, any_cue, shapes.look_alikes, numbers, cued | join('|'), others, escape) %}
    {% set inner = {} %}
    {% for kind in ['SSN', 'IP', 'PHONE', 'PAYMENT', 'digits'] %}
        {% do inner.update({kind: '<(?:%s)>' % shapes[kind] | replace('^', '') | replace('$', '')}) %}
    {% endfor %}

    {% set steps = [] %}
    {% for pattern, replacement in [
        ('[<>;~]', ' '),
        (piece, '<\\0>'),
        ('<(%s)>' % escape, '\\1'),
        ('>(?:<?([a-z0-9]|\\+\\d)|([.+-])<(\\d))', '\\1\\2\\3'),
        ('<(%s?)([0-9a-f+(]|::)' % any_cue, '\\1<\\2'),
        (after_cue.IP, '\\1~IP~'),
        ('<(%s|\\d+\\.\\d*[1-9]\\d*)>' % shapes.look_alikes, '\\1'),
        (inner.SSN, '~SSN~'),
        (after_cue.SSN, '\\1~SSN~'),
        (inner.IP, '~IP~'),
        (inner.PHONE, '~PHONE~'),
        (after_cue.PHONE, '\\1~PHONE~'),
        (inner.PAYMENT, ';~c\\0;'),
        (after_cue.PAYMENT, '\\1;~c\\2;'),
        (inner.digits, ';~r\\0;'),
        ('<(?:%s)>' % iban, ';~a\\0;'),
        ('[<>]', ''),
    ] %}
        {% set pattern = '(?i)' ~ pattern %}
        {% do steps.append((
            pattern.replace('<', '\\x1c').replace('>', '\\x1d').replace(';', '\\x1e').replace('~', '\\x1f'),
            replacement,
        )) %}
    {% endfor %}

    {#- Matches wherever normalising, the email pattern or a step would change a text, and is quick to compile. -#}
    {% set any_iban = '[a-z]{2}\\d\\d(?:[ -]?[a-z0-9](?:[ ]?\\d|[a-z]){3}){2}(?:[ -]?[a-z0-9]){3,21}' %}
    {% set needs_no_gap = '@|\\(\\+?\\d{1,5}\\)[ .-]?\\d|::[0-9f]' %}
    {% set suspect = '(?im)%s|(?:(?:^|[^a-z0-9]|%s)(?:%s|%s)|%s)(?:$|[^a-z0-9])'
        % (needs_no_gap, escape, numbers, any_iban, cued | join('|')) %}
    {{ return({
        'email': pii.pii_email_pattern(),
        'steps': steps,
        'marks': {'<': 28, '>': 29, ';': 30, '~': 31},
        'issuer': '^(?:%s)$' % shapes.issuers,
        'suspect': pii.pii_spellings().any ~ '|' ~ suspect,
    }) }}
{% endmacro %}
