"""Fills a folder with wheels for Windows: found, downloaded, or built from source."""
