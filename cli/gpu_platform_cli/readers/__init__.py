"""Files and clusters, read into a Blueprint."""
