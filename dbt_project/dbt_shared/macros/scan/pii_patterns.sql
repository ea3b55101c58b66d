{#- The one source of the value patterns, for the scan, SCRUB and Python's redaction.

    RE2 has no look-around, so the steps work on marked text:
    1. Wrap each number in `<>`. This never depends on a neighbour that SCRUB replaces.
    2. Join a piece to whatever is glued to it. (Done within the first pattern, that overflows
       RE2's state cache and is a hundred times slower.) Move a cue such as `call me on` out of it.
    3. Label a piece that a shape matches whole, unless `pii_excuses` knows better. Cards and IBANs
       wait for their checksums as `;~c...;` (written as a card), `;~r...;` (a bare run) and `;~a...;`.
    4. For national phones, wrap each row of numbers once more, unless it is the whole cell.
    5. A phone is a cue for the numbers that are listed after it.
    In a step, `<`, `>`, `;` and `~` stand for marks: see `pii_marked_steps`. -#}
{% macro pii_patterns() %}
    {% set pii = dbt_shared | default(context) %}
    {% set shapes, iban, excuses = pii.pii_shapes(), pii.pii_iban_pattern(), pii.pii_excuses() %}
    {% set escape = '\\\\(?:[nrt]|u[0-9a-f]{4})' %}
    {% set gap = '[ _:=#@.,"\'\\[-]{1,4}' %}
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

    {% set steps = pii.pii_marked_steps([
        (piece, '<\\0>'),
        ('<(%s)>' % escape, '\\1'),
        ('>(?:<?([a-z0-9]|\\+\\d)|([.+-])<(\\d))', '\\1\\2\\3'),
        ('<(%s?)([0-9a-f+(]|::)' % any_cue, '\\1<\\2'),
    ] + excuses.address + [
        (after_cue.IP, '\\1~IP~'),
        ('<(%s|\\d+\\.\\d*[1-9]\\d*)>' % shapes.look_alikes, '\\1'),
        (inner.SSN, '~SSN~'),
        (after_cue.SSN, '\\1~SSN~'),
        ('<(?:%s)>(:<\\d)' % shapes.cued.IP.value, '~IP~\\1'),
    ] + excuses.version + [
        (inner.IP, '~IP~'),
        (after_cue.PHONE, '\\1~PHONE~'),
    ] + excuses.phone + [
        (inner.PHONE, '~PHONE~'),
        (inner.PAYMENT, ';~c\\0;'),
        (after_cue.PAYMENT, '\\1;~c\\2;'),
        ('<(?:%s)>' % iban, ';~a\\0;'),
        ('((?:^|\\s)\\(?)(<0[\\d-]{9,12}>|<?\\d{1,8}>(?:[ ]<?\\d{1,8}>)+)', '\\1<\\2>'),
        ('^(\\s*)<<([\\d<> -]+\\s*)$', '\\1\\2'),
        ('<<(?:%s)>>' % shapes.national.replace(' ', '> <'), '~PHONE~'),
        ('([~[]PHONE[~\\]])(?:(?:[ ]?/[ ]?|[ ](?:or|and)[ ])<+(?:%s)>+)+' % shapes.cued.PHONE.value, '\\1'),
        (inner.digits, ';~r\\0;'),
        ('[<>]', ''),
    ]) %}

    {#- One of the `signs` matches wherever the email pattern or a step would change a text. They are
        quick to compile. As one pattern they overflow RE2's state cache, and are 30 times slower. -#}
    {% set any_iban = '(?:[g-z][a-z]|[a-f][g-z]|ad|ba|[abde]e)\\d\\d(?:[ -]?[a-z0-9](?:[ ]?\\d|[a-z]){3}){2}(?:[ -]?[a-z0-9]){3,21}' %}
    {% set needs_no_gap = '@|\\(\\+?\\d{1,5}\\)[ .-]?\\d|::[0-9f]' %}
    {% set signs = [
        '(?im:%s|(?:^|[^a-z0-9]|%s)(?:%s|%s)(?:$|[^a-z0-9]))' % (needs_no_gap, escape, numbers, any_iban),
        '(?i:(?:[\\s(](?:{0})|{1})(?:$|[^a-z0-9]))|(?im:^(?:{0})[^a-z0-9])'.format(shapes.national, cued | join('|')),
    ] %}
    {#- Matches wherever a sign does, with so few states that it can be a part of a larger pattern. -#}
    {% set groups = '(?:\\d{1,3}[ ./+-]|[0+])(?:[ ./+()-]*\\d){5}|\\d{4,5}[ .-]+\\d{4}|wa\\.me/' %}
    {% set rough_sign = '(?im:%s|(?:^|[^a-z0-9]|%s)(?:%s|(?:%s|%s|%s)(?:$|[^a-z0-9]))|%s)'
        % (needs_no_gap, escape, groups, shapes.IP, shapes.digits, any_iban, any_cue ~ '[+(\\d]') %}
    {{ return({
        'email_steps': pii.pii_marked_steps(excuses.email) + [(pii.pii_email_pattern(), '[EMAIL]'), ('\\x1c', '')],
        'steps': steps,
        'issuer': '^(?:%s)$' % shapes.issuers,
        'signs': signs,
        'suspect': [rough_sign, pii.pii_spellings().any, pii.pii_keys().any] | join('|'),
    }) }}
{% endmacro %}
