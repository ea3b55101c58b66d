{#- The pattern and replacement for a date, or a year, after a word for birth. -#}
{% macro birth_date_step() %}
    {%- set cue = 'd\\.?o\\.?b|b\\.|born|birth ?(?:date|day)?|b-?day|geb(?:oren|urtsdatum|urtstag)?'
        ~ '|née?(?:\\(e\\))? (?:le|en)|naissance|naci(?:d[oa]|ó|miento)|nací' -%}
    {%- set link = '(?:[ \\t.:=,("\'-]*(?:is|was|on|in|of|the|as|am|ist|der|est|le|es|el)\\b)*[ \\t\\n.:=,("\'-]*' -%}
    {%- set month = '(?:jan|ene|f[eé][bv]|m[aä]r|a[pbv]r|ma[iy]|ju[nil]|a[ugo]|sep|o[ck]t|nov|d[eéi][cz])[a-zéû]*\\.?' -%}
    {%- set day, year = '\\d\\d?(?:st|nd|rd|th|er|\\.)?', "(?:,? (?:del? )?|[/-])(?:\\d{4}|'?\\d\\d)" -%}
    {%- set dates = [
        '\\d{1,4}[ ./-]+\\d\\d?[ ./-]+\\d{1,4}|\\d{6,8}',
        '%s[ /-]?(?:of |de )?%s(?:%s)?' % (day, month, year),
        '%s (?:the )?%s(?:%s)?' % (month, day, year),
        '(?:%s |\\d\\d?/)?(?:19|20)\\d\\d|\\d\\d?/\\d\\d?' % month,
    ] -%}
    {{ return(('(?i)((?:\\b|_)(?:%s)%s)(?:%s)(\\b|T\\d)' % (cue, link, dates | join('|')), '\\1[DOB]\\2')) }}
{% endmacro %}
