{#-
    Patterns for the words around a PII name, which are in lower case with a space between them.
    owner: whose value it is, or which of several, glued on in front: `BILLINGADDRESS`.
    qualifiers: may follow a PII name and leave it one: `address_line_2`, `telefono_fijo`.
    about: a first word that makes it a flag or a figure about the PII: `is_mobile`, `has_email`.
    lookalikes: these end like a PII name and are something else.
-#}
{% macro pii_name_rules() %}
    {% set owners = 'customer client user contact employee patient home work office business personal
        private primary secondary billing shipping mailing annual yearly monthly gross household
        kunden mitarbeiter rechnungs liefer privat wohn monats jahres brutto netto'.split() %}
    {% set qualifiers = '[0-9]+ number num no nr nbr nummer numero line value text string str raw
        plain full list last main alt alternate other old new current previous day evening cell
        kunde cliente paterno materno amount net usd eur gbp c ext
        de du del employe empleado paciente usuario contacto livraison facturation envio domicile
        fixe fijo portable pro perso principal principale postale mensuel annuel brut mensual anual
        bruto neto base'.split() %}
    {{ return({
        'owner': '^(%s)' % owners | join('|'),
        'qualifiers': (owners + qualifiers) | join('|'),
        'about': 'is|has|have|had|can|should|allow|allows|use|uses|wants|accepts|show|hide|enable|opt'
            ~ '|count|avg|average|mean|median|sum|percent|pct',
        'lookalikes': '(^| )((web|website|url|memory|contract|server|host) (address|addr)'
            ~ '|(file|table|repo|repository|product) (full name|zip)|(font|product) family name'
            ~ '|(by|via|per|on|no|num|number of|total|unread) (emails?|phones?|mobile|fax|addresses))$',
    }) }}
{% endmacro %}
