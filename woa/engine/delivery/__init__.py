"""Writes into a user's output folder, and replaces only what woa wrote there."""
