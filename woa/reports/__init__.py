"""Test results, baselines and JUnit files."""
