"""One module or package for each stage. Each has a `plan`, which turns a project into jobs."""
