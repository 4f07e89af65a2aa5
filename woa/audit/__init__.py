"""woa audit: whether folders, zips, programs and wheels will work on a clean Windows machine."""
