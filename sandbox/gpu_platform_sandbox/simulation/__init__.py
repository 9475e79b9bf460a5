"""Plays the kubelet and the vendors' programs, acting only on what it reads in the cluster."""
