"""Bringing what already runs into a stack's state: the work behind `adopt` and `recover`."""
