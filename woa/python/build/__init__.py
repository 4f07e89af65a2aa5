"""Builds one wheel from source (PEP 517), as jobs for the engine."""
