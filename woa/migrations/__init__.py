"""Readers of what earlier releases stored in another shape, numbered in the order of their need.

Each takes plain values, and is called by the code that owns today's shape.
"""
