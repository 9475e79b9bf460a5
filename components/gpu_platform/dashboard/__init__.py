"""The Volcano dashboard."""
