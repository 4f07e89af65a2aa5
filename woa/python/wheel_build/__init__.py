"""woa wheel build: a project's wheels for each Python, tested on a device."""
