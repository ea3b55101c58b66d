"""Gather all that is held about one person, and nothing about anybody else."""
