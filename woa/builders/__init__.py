"""The build systems that a recipe can use, each behind `Builder`."""
