{#-
    (id, place, label) for each token of `texts` (id, text) that is a part of a name or an address.
    A token's features each add their weights to the units of one small hidden layer.
-#}
{% macro personal_tokens(texts, learned) %}
    {%- set slots = ['own', 'before_1', 'before_2', 'after_1', 'after_2', 'style', 'street'] -%}
    {%- set units = range(16) -%}
    {#- Log odds. A missed name costs far more than a lost word, so its bar is low. -#}
    {%- set least = {'name': -4.35, 'address': 'if(street > 0, 0.5, 2.5)'} -%}
    with features as ({{ (dbt_shared | default(context)).word_features(texts, learned) }}),

    hidden_layer as (
        select
            id, place, is_word, is_plain, is_sure, street
            {%- for unit in units %},
            greatest(0, of_{{ slots | join('.w%d + of_' % unit) }}.w{{ unit }}) as h{{ unit }}
            {%- endfor %}
        from features
        {%- for slot in slots %}
        join (select * from {{ learned.weights }} where slot = '{{ slot }}') as of_{{ slot }} on of_{{ slot }}.feature = features.{{ slot }}
        {%- endfor %}
        where not is_plain or street > 0
    ),

    scores as (
        select
            id, place, is_word, is_plain, is_sure, street
            {%- for kind in least %},
            of_{{ kind }}.bias{% for unit in units %} + h{{ unit }} * of_{{ kind }}.w{{ unit }}{% endfor %} as {{ kind }}_odds
            {%- endfor %}
        from hidden_layer
        {%- for kind in least %}
        cross join (select * from {{ learned.weights }} where slot = '{{ kind }}') as of_{{ kind }}
        {%- endfor %}
    )

    select id, place, if(address_odds < greatest(name_odds, {{ least.address }}) and (is_word or is_sure), '[NAME]', '[ADDRESS]') as label
    from scores
    where address_odds > {{ least.address }} or is_sure or (is_word and not is_plain and name_odds > {{ least.name }})
{% endmacro %}
