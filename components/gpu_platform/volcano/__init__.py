"""Volcano: the batch scheduler, its configuration and its queues."""
