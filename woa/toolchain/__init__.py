"""The cross compilers."""
