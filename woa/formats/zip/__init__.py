"""Reads and writes zips of any size in little memory."""
