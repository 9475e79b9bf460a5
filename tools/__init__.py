"""Generators of the files that are derived from the code, and the demo."""
