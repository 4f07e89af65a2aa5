"""The small Windows program through which woa acts on a device."""
