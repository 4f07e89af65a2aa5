"""Reads, writes, fixes and audits wheels."""
