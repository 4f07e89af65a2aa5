"""nm, objdump and strip for Windows binaries.

zig has none that reads COFF, and the host's do not know ARM64 Windows. These need nothing to be
installed, and do what build systems ask of them. Only the standard library can be imported here.
"""

NAMES = ("nm", "objdump", "strip")
