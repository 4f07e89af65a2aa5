"""The builder for `[bazel]`."""
