"""Runs inside a package's build environment, where woa is not installed."""
