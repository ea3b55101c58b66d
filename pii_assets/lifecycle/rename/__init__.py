"""Rename an entity: first in the project's files, then in each environment's warehouse."""
