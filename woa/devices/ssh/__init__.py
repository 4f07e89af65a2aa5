"""A Windows machine, reached through OpenSSH."""
