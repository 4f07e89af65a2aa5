"""Interpreters and their venvs."""
