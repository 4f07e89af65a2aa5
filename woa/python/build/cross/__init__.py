"""What a build needs on a machine that cannot run the target's Python."""
