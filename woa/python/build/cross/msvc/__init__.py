"""Lets a source build give MSVC's options to woa's compiler, whatever its backend."""
