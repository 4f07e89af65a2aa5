"""Bundles: all that a recipe downloads, in one file for another machine."""
