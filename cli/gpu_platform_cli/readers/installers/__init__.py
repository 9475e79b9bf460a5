"""Helm releases that are declared to another tool: Argo CD, Flux, k3s, helmfile or a parent chart."""
