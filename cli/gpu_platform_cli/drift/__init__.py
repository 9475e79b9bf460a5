"""A stack compared with its running cluster: the work behind `verify`."""
