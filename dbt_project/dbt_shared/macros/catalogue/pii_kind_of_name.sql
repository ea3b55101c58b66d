{#- The kind that a column's name tells, as `phone_home` does, if it is one of `among`. Else none. -#}
{% macro pii_kind_of_name(name, among) %}
    {% set pii, re = dbt_shared | default(context), modules.re %}
    {% set catalogue, rules = pii.pii_catalogue(), pii.pii_name_rules() %}
    {% set spaced = re.sub('(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])', ' ', name) %}
    {% set words = re.findall('[^\\W\\d_]+|\\d+', spaced | lower) %}
    {% set kinds = {} %}
    {% for kind in among %}
        {% do kinds.update({}.fromkeys(catalogue[kind].names | map('replace', '_', ''), kind)) %}
    {% endfor %}
    {% for end in range(words | length, 0, -1) if not re.fullmatch(rules.about, words[0]) %}
        {% if re.search(rules.lookalikes, words[:end] | join(' ')) %} {{ return(none) }} {% endif %}
        {% for start in range(end) %}
            {% set ending = words[start:end] | join %}
            {% set kind = kinds.get(ending) or kinds.get(re.sub(rules.owner, '', ending)) %}
            {% if kind %} {{ return(kind) }} {% endif %}
        {% endfor %}
        {% if not re.fullmatch(rules.qualifiers, words[end - 1]) %} {{ return(none) }} {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
