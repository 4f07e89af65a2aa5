"""woa test on an SSH device that also does the build."""
