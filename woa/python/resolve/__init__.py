"""Reads requirements, and has uv choose versions and files for the target."""
