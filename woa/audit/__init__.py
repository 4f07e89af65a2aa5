"""Every check of whether wheels, folders, zips and programs will work on Windows."""
