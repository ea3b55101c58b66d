"""Work out from a model's SQL tree what each of its rows stands for.

The query is followed from its inputs outwards. Keys, joins, filters and groupings each say which
values settle which others. `count(*)` counts people if a person, within a group, settles the row.
"""
