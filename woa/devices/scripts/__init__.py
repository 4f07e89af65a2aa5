"""Lets a Linux script start a Windows program as if it were one of its own."""
