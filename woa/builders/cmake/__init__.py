"""The builder for `[cmake]`."""
