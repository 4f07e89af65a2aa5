"""Bazel's runfiles zips, and their repair."""
