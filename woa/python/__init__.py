"""A Windows Python and its packages on a device, and the wheels that are built and tested on it."""
