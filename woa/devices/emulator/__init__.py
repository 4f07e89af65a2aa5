"""ARM64 Wine on QEMU."""
