"""Judging a Blueprint: capacity, rules across features, workload fit and the impact of a change."""
