{#- How a JSON key that the catalogue names is found, with its value. Python's quotes and JSON inside
    a JSON string are read too. The text need not parse, so a cut-off document is still judged.

    steps: wrap each such pair as `;~name~":~value;`. On the way, `<` ends a word inside a key, `<<`
        closes a key that only looks like PII, and `>` stands for the name of a person.
    unfilled: the parts of a value that tell nothing: keys, flags, placeholders and masks.
    filled: what the rest of a value must hold, by kind, so that `"email": "weekly"` is clean.
    any, sign: match a text with any key, and with one that a step may wrap. -#}
{% macro pii_keys() %}
    {% set pii, re = dbt_shared | default(context), modules.re %}
    {% set catalogue, rules = pii.pii_catalogue(), pii.pii_name_rules() %}
    {% set roles = 'owner|author|user|customer|contact|employee|patient|person|people|member|student|applicant|passenger'
        ~ '|guest|doctor|manager|holder|beneficiary|recipient|sender|spouse|guardian|assignee|reporter|requester|buyer' %}
    {% set kinds, names, whole_names = {}, [], [] %}
    {% for kind, entry in catalogue.items() %}
        {% do names.extend(entry.names) %}
        {% do whole_names.extend(entry.get('whole_names', [])) %}
        {% do kinds.update({kind: (entry.names + entry.get('whole_names', [])) | map('replace', '_', '') | unique | list}) %}
    {% endfor %}
    {% set gap, quote = '[ _.<-]?', '\\\\*["\']' %}
    {% set colon = quote ~ '\\s*:\\s*' %}
    {% set name = (names | sort | join('|')).replace('email', 'e_mail').replace('_', gap) %}
    {% set accented = name.replace('e', '[eé]').replace('o', '[oó]').replace('ss', '(?:ss|ß)').replace('n', '[nñ]') %}
    {% set start = '["\' _.<$@:-]%s??' % rules.owner.lstrip('^').replace('(', '(?:') %}
    {% set qualifiers = '(?:%s(?:%s))*' % (gap, rules.qualifiers) %}
    {% set whole_name = '["\'](?:%s)' % whole_names | join('|') %}

    {% set string = '"(?:[^"\\\\]|\\\\.)*(?:"|$)|\'(?:[^\'\\\\]|\\\\.)*(?:\'|$)|\\\\+"[^"]*(?:"|$)' %}
    {% set inside = namespace(item='[^][{}"\'\\\\]|' ~ string) %}
    {% for _ in range(2) %}
        {% set inside.item = '[^][{}"\'\\\\]|%s|[[{](?:%s)*[]}]' % (string, inside.item) %}
    {% endfor %}
    {#- What is nested deeper than that is taken to the end of the text. -#}
    {% set value = '%s|-?\\d[\\d.]*|[[{](?:(?:%s)*[]}]|(?s:.*))' % (string, inside.item) %}
    {% set role = '["\' _.<-](?:%s)s?' % roles %}
    {% set own_name = '\\{(?:%s)*?%s(?:%s)' % (inside.item, quote, catalogue.NAME.people_names | join('|') | replace('_', gap)) %}
    {% set harmless = '["\'](?:%s)[ _.<-][\\w .<-]+|["\' _.<-]%s' % (
        rules.about, re.sub('^\\(\\^\\| \\)|\\$$', '', rules.lookalikes).replace(' ', gap).replace('(', '(?:')
    ) %}

    {% set nothing = 'true|false|yes|no|null|none|nil|nan|n/?a|unknown|undefined|redacted|filtered|hidden|required' %}
    {% set mask = '(?:\\[[a-z]+\\][ ,]*)+|(?:\\*\\*|xxx)[^"\']*|(?:https?:)?/[^"\']*|127\\.0\\.0\\.1|0\\.0\\.0\\.0' %}
    {% set letters = '{spaced}{unspaced}'.format(**pii.pii_letters()) %}
    {{ return({
        'kinds': kinds,
        'steps': pii.pii_marked_steps([
            ('(?-i:([a-z])([A-Z])|([A-Z])([A-Z][a-z]))', '\\1\\3<\\2\\4'),
            ('((?:%s)%s)(%s)' % (harmless, qualifiers, colon), '\\1<<\\2'),
            ('(%s%s%s)(%s)|(%s)(%s\\[\\s*%s%s)' % (role, colon, own_name, colon, role, colon, own_name, colon), '\\1\\3>\\2\\4'),
            ('(?:(%s)(%s)|(%s|>))(%s)(%s)(%s)' % (start, accented, whole_name, qualifiers, colon, value), '\\1\\2\\3\\4;~\\2\\3~\\5~\\6;'),
        ]),
        'unfilled': '(?i)(?:%s)\\s*:|%s(?:%s|%s)?%s|(%s)|[a-z]+' % (string, quote, nothing, mask, quote, string),
        'filled': {
            'EMAIL': '@| at ', 'PHONE': '(?:\\d[ ()./-]*){6}', 'NAME': '["\'][ @]?[%s]' % letters,
            'ADDRESS': '[1-9%s]' % letters, 'SENSITIVE': '[%s]|\\d\\d' % letters,
        },
        'any': '["\'\u2019]\\s*:',
        'sign': '(?i)["\'][\\w .$@:-]*(?:(?:%s)%s%s|(?:%s)s?%s[[{]|[éóñß][\\wéóñß .-]*%s)|%s%s%s' % (
            name.replace('<', ''), qualifiers.replace('<', ''), colon, roles, colon, colon, whole_name, qualifiers.replace('<', ''), colon
        ),
    }) }}
{% endmacro %}
