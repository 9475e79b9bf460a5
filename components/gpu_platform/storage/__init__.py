"""Shared storage on NFS."""
