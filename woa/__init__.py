"""Gets software built for Windows on Arm.

The command line is the public interface. Apart from `__version__`, everything in this package
is private and may change in any release.
"""

__version__ = "0.2.0"
