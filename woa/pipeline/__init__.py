"""Plans a run of stages, and carries it out."""
