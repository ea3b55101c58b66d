{#-
    A row for each token of `texts` (id, text), with the features that the weights are kept under.
    A word's `hint` is 1 for German, 2 for another language, 3 for a street and 4 for surely a name.
    `is_plain` marks the commonest signs and words that are nobody's name.
-#}
{% macro word_features(texts, learned) %}
    {%- set pii = dbt_shared | default(context) -%}
    {%- set sql, literal, count_if = pii.sql_dialect(), pii.sql_literal, pii.sql_dialect().count_if -%}
    {%- set key = sql.replace_all("replace(lower(word), 'ß', 'ss')", "'[1-9]'", "'0'") -%}
    with tokens as {{ pii.text_dialect().once }} ({{ pii.tokens_of(texts, 'id') }}),

    spellings as (
        select
            token,
            {#- `mira84` is known by its letters. #}
            {{ sql.replace_all(key, literal('^([^0]{3,})0{1,4}$'), literal('\\1')) }} as word,
            case
                when starts_with(word, '[') or upper(word) = lower(word) then 0
                when word = lower(word) then 1
                when word = upper(word) and length(word) > 1 then 3
                else 2
            end as shape
        from (select token, rtrim(token, ' ') as word from (select distinct token from tokens))
    ),

    classes as {{ pii.text_dialect().once }} (
        select
            token, shape,
            coalesce(words.class, endings.class, if(shape = 0, 0, 1)) * 4 + shape as feature,
            coalesce(words.hint, endings.hint, if(shape = 0, 0, 2)) as hint,
            shape > 0 and not {{ sql.contains('spellings.word', "'0'") }} as is_word,
            coalesce(words.is_plain, 0) = 1 as is_plain
        from spellings
        left join {{ learned.words }} as words on words.word = spellings.word
        left join {{ learned.endings }} as endings
            on endings.ending = if({{ sql.contains('spellings.word', "'0'") }}, '0', right(spellings.word, 4))
            and (length(spellings.word) > 6 or endings.ending = '0')
    ),

    classed as (select * from tokens join classes using (token)),

    {#- A capital says much in English prose, less in German, and nothing in a text without any. #}
    styles as (
        select
            id,
            case
                when capitals + shouted = 0 then 0
                when shouted > 0.6 * words then 1
                when capitals + shouted > 0.6 * words then 2
                else 3
            end
            + 4 * case when german > 0.3 * words then 1 when german + unknown > 0.4 * words then 2 else 0 end
            + if(words > 4, 12, 0) as style
        from (
            select
                id,
                {{ count_if('shape > 0') }} as words,
                {{ count_if('shape = 2') }} as capitals,
                {{ count_if('shape = 3') }} as shouted,
                {{ count_if('hint = 1') }} as german,
                {{ count_if('hint = 2') }} as unknown
            from classed
            group by id
        )
    )

    select
        id, place, is_word, is_plain, hint = 4 as is_sure, style,
        feature as own,
        lag(feature, 1, 0) over in_text as before_1,
        lag(feature, 2, 0) over in_text as before_2,
        lead(feature, 1, 0) over in_text as after_1,
        lead(feature, 2, 0) over in_text as after_2,
        {#- How far back and how far ahead the nearest word for a street is. #}
        coalesce(place - last_value(if(hint = 3, place, null) ignore nulls) over (in_text rows between 14 preceding and 1 preceding), 0) * 7
        + coalesce(first_value(if(hint = 3, place, null) ignore nulls) over (in_text rows between 1 following and 6 following) - place, 0) as street
    from classed join styles using (id)
    window in_text as (partition by id order by place)
{% endmacro %}
