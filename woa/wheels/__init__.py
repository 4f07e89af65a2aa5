"""Reads, writes and fixes wheels."""
