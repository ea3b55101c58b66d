{#- The other ways to write a character, for `pii_normalized` and Python's redaction.

    unnest: steps that take an escape out of another, as in `%2540` and `&amp;nbsp;`.
    escape: a URL, JSON or HTML escape. No URL escapes a letter or a digit, so `like '%415%'` has none.
    base64: nine bytes of ASCII text as a whole word, or twelve within one. Hardly any hash or token has that.
        An accented letter can put a slash before the last character of a group.
    base64_runs: what is tried as base64: a whole run, then its parts, as in a URL's path.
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
    {% set ascii = '[CDI-Za-f][AC-HQS-Xgi-nwyz0-3][ABEFIJMNQRUVYZcdghklopstwx014589][0-9A-Za-z+/_-]' %}
    {% set base64 = [
        '(?:^|[^0-9A-Za-z])(?:%s){3}[0-9A-Za-z]{0,3}(?:$|[^0-9A-Za-z])' % ascii,
        '(?:^|[^0-9A-Za-z]|/[C-F])(?:[0-9A-Za-z]{4})*(?:%s){4}' % ascii,
    ] | join('|') %}
    {% set escaped = ['[' ~ wide ~ ']', url, '\\\\u' ~ hex ~ '{4}', '&#?[0-9A-Za-z]+;'] | join('|') %}
    {% set odd = '[' ~ plain.values() | join ~ combining ~ ']|' ~ escaped %}
    {{ return({
        'entities': entities,
        'accents': accents,
        'unnest': [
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
        'base64': base64,
        'base64_runs': ['(?:[0-9A-Za-z+/]{60,}\\r?\\n)*[0-9A-Za-z+/_-]{4,}={0,2}', '[0-9A-Za-z]{12,}={0,2}'],
        'binary': '[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\x7f]',
        'encoded': escaped ~ '|' ~ base64,
        'any': odd ~ '|' ~ base64,
    }) }}
{% endmacro %}
