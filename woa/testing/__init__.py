"""woa test: the choice of device, the smoke test and the run itself."""
