"""What the Kubernetes API cannot set: files that prepare the hosts of each pool."""
