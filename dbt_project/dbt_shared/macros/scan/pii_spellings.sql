{#- The other ways to write a character, for `pii_normalized` and Python's redaction.

    unnest: steps that take an escape out of another, as in `%2540` and `&amp;nbsp;`.
    escape: a URL, JSON or HTML escape. No URL escapes a letter or a digit, so `like '%415%'` has none.
    steps: replace a character by its plain form.
    any: matches each text that normalising may change. -#}
{% macro pii_spellings() %}
    {% set entities = {
        'amp': '&', 'lt': '<', 'gt': '>', 'quot': '"', 'apos': "'", 'lsquo': "'", 'rsquo': "'",
        'nbsp': ' ', 'ensp': ' ', 'emsp': ' ', 'thinsp': ' ', 'shy': '', 'zwj': '', 'zwnj': '', 'lrm': '',
        'ndash': '-', 'mdash': '-', 'hyphen': '-', 'minus': '-', 'plus': '+', 'commat': '@', 'period': '.',
        'lpar': '(', 'rpar': ')', 'szlig': 'ß', 'oslash': 'ø', 'Oslash': 'Ø', 'aelig': 'æ',
    } %}
    {% set accents = {
        'grave': '\u0300', 'acute': '\u0301', 'circ': '\u0302', 'tilde': '\u0303',
        'uml': '\u0308', 'ring': '\u030a', 'caron': '\u030c', 'cedil': '\u0327',
    } %}
    {% set hex = '[0-9A-Fa-f]' %}
    {% set url = '%(?:0[9ADad]|2' ~ hex ~ '|3[A-Fa-f]|[46]0|5[B-Fb-f]|7[B-Eb-e]|[C-Fc-f]' ~ hex ~ '(?:%[89ABab]' ~ hex ~ ')+)' %}
    {% set plain = {
        '': '\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff',
        ' ': '\\x1c-\\x1f\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000',
        '-': '\u2010-\u2015\u2043\u2212\ufe58\ufe63',
        "'": '\u02bc\u2018\u2019\u201b\u2032',
    } %}
    {% set steps = [] %}
    {% for character, others in plain.items() %} {% do steps.append(('[' ~ others ~ ']', character)) %} {% endfor %}
    {% set wide, combining = '\uff01-\uff5e', '\u0300-\u036f\u1160-\u11ff\u3099\u309a' %}
    {{ return({
        'entities': entities,
        'accents': accents,
        'unnest': [
            ('[\\x1c-\\x1f]', ' '),
            ('%(?:25)+([2-7C-Fc-f89ABab]' ~ hex ~ ')', '%\\1'),
            ('(?:&|\\\\+u0026)(?:amp;)*(#?[0-9A-Za-z]+;)', '&\\1'),
            ('(\\\\+)u0022', '\\1"'),
        ],
        'escape': [
            url,
            '\\\\+u(?:00[2-9A-Fa-f]' ~ hex ~ '|(?:0[1-9A-Fa-f]|[1-9A-CEFa-cef]' ~ hex ~ '|[Dd][0-7])' ~ hex ~ '{2})',
            '&(?:#[0-9]{1,5}|#[Xx]' ~ hex ~ '{1,4}|[A-Za-z](?:' ~ accents | join('|') ~ ')|' ~ entities | join('|') ~ ');',
        ] | join('|'),
        'wide': '[' ~ wide ~ ']',
        'steps': steps,
        'any': '[' ~ plain.values() | join ~ wide ~ combining ~ ']|' ~ url ~ '|\\\\u' ~ hex ~ '{4}|&#?[0-9A-Za-z]+;',
    }) }}
{% endmacro %}
