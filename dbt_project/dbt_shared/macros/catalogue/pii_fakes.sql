{#-
    What FAKE makes. A form is a list of parts: fixed text, a list of words to pick from, or a number of digits.
    `when` is a pattern for the values that get the form; a kind's last form takes the rest.

    Numbers and domains come from ranges that are given to nobody. The lists' lengths are different primes,
    so that one number picks from each independently.
-#}
{% macro pii_fakes() %}
    {#- These pass as first names and as last names, so a value has one fake in any column. -#}
    {% set names = 'Addison Ainsley Arden Avery Bailey Blair Blake Brady Cameron Campbell Carson Corbin Casey
        Cassidy Dalton Darcy Delaney Devin Ellis Emerson Finley Flynn Garnet Hadley Harley Harper Hayden Hollis
        Jarrell Keegan Kelsey Kendall Lennox Lindsay Logan Marlow Mason Monroe Morgan Nolan Palmer Parker Payton
        Perry Quincy Ramsey Reese Remy Riley Rowan Sawyer Shelby Sidney Sloane Spencer Sutton Tanner Tatum Tierney
        Teagan Whitney'.split() %}
    {% set last_names = 'Abernathy Ashdown Ballantyne Birchall Blackwood Bramwell Calloway Carmody Coldwell
        Cranfield Dunmore Eastwick Everhart Fairbanks Farrow Fenwick Galbraith Greenhalgh Halloran Hartwell
        Hawthorne Holloway Ingleby Kingsley Larkspur Lockhart Loxley Marchetti Merriman Northcott Oakes Ormsby
        Pemberton Penrose Prescott Quintero Radcliffe Ridgewell Rosewood Sandoval Sedgwick Stanhope Takeda
        Thackeray Thornbury Underhill Valcourt Wakefield Westbrook Whitlock Winslow Yardley Zeller'.split() %}
    {% set streets = 'Alder Aspen Birch Cedar Chestnut Elm Hazel Juniper Larch Laurel Linden Maple Poplar Rowan
        Spruce Walnut Willow'.split() %}
    {#- A postcode is one or two groups with no word in them, perhaps after a country's letters. -#}
    {% set group = '[^\\pL\\s]*(?:\\pL{1,2}[^\\pL\\s]+)*\\pL{0,2}' %}
    {% set postcode = '^(?:\\pL{1,3}-|\\pL{1,2} )?' ~ group ~ '(?:\\s+' ~ group ~ ')?$' %}
    {{ return({
        'NAME': [{'when': '\\S\\s+\\S', 'parts': [names, ' ', last_names]}, {'parts': [names]}],
        'EMAIL': [{'parts': [names | map('lower') | list, '.', last_names | map('lower') | list, 7, '@example.net']}],
        'PHONE': [{'parts': ['+1-', '202 206 212 303 305 312 404 415 503 512 602 617 702'.split(), '-555-01', 2]}],
        'ADDRESS': [
            {'when': postcode, 'parts': ['000', 2]},
            {'parts': ['1', 3, ' ', streets, ' ', ['Street', 'Road', 'Avenue']]},
        ],
        'SSN': [{'parts': ['666-', '14 27 35 48 52 69 83'.split(), '-', 4]}],
        'ACCOUNT': [{'parts': ['GB00BANK0000', 10]}],
        'PAYMENT': [{'parts': ['999900', 10]}],
        'IP': [
            {'when': ':', 'parts': ['2001:db8::', 4]},
            {'parts': [['192.0.2.1', '198.51.100.1', '203.0.113.1'], 2]},
        ],
        'ID': [{'parts': ['ZZ', 7]}],
    }) }}
{% endmacro %}
