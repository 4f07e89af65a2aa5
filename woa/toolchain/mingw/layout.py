"""The names in a sysroot that both its builder and the linker know. Nothing is imported."""

# How the name of a sysroot that was made from zig 0.13 starts.
ZIG13_SYSROOT = "sysroot1-"
STARTUP_OBJECTS = ("crt2.o", "crt2u.o", "dllcrt2.o")
# clang names these in every link, and libtool repeats them.
EMPTY_OBJECTS = ("crtbegin.o", "crtend.o")
CXX_LIBRARIES = ("libc++.a", "libc++abi.a")
# An LLVM file system overlay, through which `#pragma comment(lib)` finds a name in any case.
LIBRARY_OVERLAY = "letter-case.json"
