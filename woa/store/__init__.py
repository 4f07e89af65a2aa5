"""Pinned tools: downloading, verifying and unpacking them."""
