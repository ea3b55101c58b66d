{#- Steps that excuse a look-alike by what stands around it. Those for numbers take the `<` off a piece.

    email: services, files, git remotes and a crawler's contact. A `<` after the `@` breaks the address.
    address: addresses of no device, whatever their cue.
    version: a product and its version, as in a user agent.
    phone: ids, amounts, measures, and the figures of a request in a log. -#}
{% macro pii_excuses() %}
    {% set endings = 'service|socket|timer|mount|target|slice|scope|device|path|png|jpe?g|gif|svg|webp|js|css' %}
    {% set ids = 'order|ord|invoice|inv|po|sku|part|item|article|product|ticket|case|claim|policy|contract|booking|batch|lot'
        ~ '|ref|reference|id|pid|code|serial|model|isbn|upc|ean|hs|tracking|parcel|shipment|transaction|receipt|vat|siren|acn'
        ~ '|bestellung|auftrag|rechnung|artikel|commande|facture|pedido|factura|ordine|fattura'
        ~ '|total|sum|amount|balance|revenue|price|budget|population|sizes?|scores?|status' %}
    {% set currency = '[$€£¥]|(?:usd|eur|gbp|chf|sek|nok|dkk|pln|czk|huf|rub|jpy|kr)\\b' %}
    {% set unit = '%s|%%|z\u0142|(?:euros?|[mck]m|kg|[kmg]b|ms|px|kwh)\\b' % currency %}
    {% set number = '(?:\\d[ ]?){1,11}>' %}
    {% set thousands = '\\+?\\d{1,3}(?:(?:>[ ]<|[ ])\\d{3})+>' %}
    {{ return({
        'email': [
            ('(@)([\\w-]+\\.(?:%s)(?:$|[^\\w.-]|\\.(?:\\s|$))|[\\w.-]+(?:[:/][\\w./:-]+\\.git|\\.gserviceaccount\\.com)\\b)' % endings
                ~ '|((?:^|[^\\w.+-])git@)([\\w.-]+[:/]\\w)|(\\(compatible\\x3b[^()@]*@)', '\\1\\3\\5<\\2\\4'),
        ],
        'address': [
            ('<((?:127|255)(?:\\.\\d+){3}>|0\\.0\\.0\\.0>|::1>|(?:\\w\\w:){7}\\w\\w>|(?:[\\d.]+\\.0|[\\w:]+::)>/<\\d\\d?>)', '\\1'),
        ],
        'version': [
            ('((?:^|[\\s([\\x3b])<?[a-z][\\w.>-]*/|\\brv:|[\\x3c\\x3e=\\x7e]=|(?:\\bclause|§)[ ])<(\\d+\\.\\d\\d?\\.\\d+\\.\\d+>)', '\\1\\2'),
        ],
        'phone': [
            ('((?:\\b(?:%s)(?:[ _-]?(?:numbers?|nummer|num|no|nr|id|code|is|was|were|of)\\b\\.?)*|%s)[ :=#]*)<(%s)'
                % (ids, currency, number), '\\1\\2'),
            ('((?:(?:^|\\s)/\\S*|\\bhttp/\\S+|\\b(?:get|post|put|patch|delete|head)[ ]\\S*/\\S*)[ ])<([1-5]\\d\\d(?:>|[ ]\\d+[ ]\\d+>))', '\\1\\2'),
            ('<((?:%s|%s)(?:[ ]?(?:%s)|,<\\d\\d?>))' % (thousands, number, unit), '\\1'),
            ('<((?:\\+\\d\\d?[ ]\\d{3}[ ]\\d{3}|\\+(?:2[0-35-8]|[347-9]\\d)\\d{6}|\\+\\d{1,3}[ ]?000[ ]?000|\\+\\d(?:[ ]\\d{3}){3})>|\\d{3}>[ ]<\\d{3}>[ ]<\\d{3}>[ ][a-z]{3,}s\\b)', '\\1'),
        ],
    }) }}
{% endmacro %}
