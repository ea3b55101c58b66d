"""Erase a person: the request, the search of each table, the sweep and the receipt."""
