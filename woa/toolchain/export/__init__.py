"""The files that hand the toolchain to CMake, Meson and Bazel."""
