"""A stack file worked out from a running cluster: the work behind `detect`."""
