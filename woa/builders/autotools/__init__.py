"""The builder for projects that have a `configure` script."""
