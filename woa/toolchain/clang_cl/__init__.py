"""The MSVC flavour."""
