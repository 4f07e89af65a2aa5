"""The names in a sysroot that both its builder and the linker know. Nothing is imported."""

STARTUP_OBJECTS = ("crt2.o", "crt2u.o", "dllcrt2.o")
# clang names these in every link, and libtool repeats them.
EMPTY_OBJECTS = ("crtbegin.o", "crtend.o")
CXX_LIBRARIES = ("libc++.a", "libc++abi.a")
# An LLVM file system overlay, through which `#pragma comment(lib)` finds a name in any case.
LIBRARY_OVERLAY = "letter-case.json"
# It may name a file, to which the linker adds the path of each program and DLL that it writes.
LINK_LOG_VARIABLE = "WOA_LINK_LOG"
