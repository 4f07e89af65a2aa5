"""Installed C libraries, as `uses` and --library offer them to a build."""
