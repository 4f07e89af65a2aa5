"""Runs jobs: their steps and inputs, the records of those that are done, and delivery."""
