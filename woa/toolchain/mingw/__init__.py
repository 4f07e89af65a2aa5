"""The MinGW flavour, made of zig's parts."""
