"""Jobs, their steps, and the records of those that are done."""
