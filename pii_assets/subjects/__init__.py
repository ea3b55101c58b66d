"""Whom a row is about: links, canonical identifiers, and the search for one person."""
