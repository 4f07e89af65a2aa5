"""The builder for `[meson]`."""
