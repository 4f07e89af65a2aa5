"""woa wheelhouse: fills a folder with the wheels that a device needs."""
