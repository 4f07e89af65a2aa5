"""A target's Python and its packages."""
