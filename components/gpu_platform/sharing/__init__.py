"""Time-slicing, MPS and MIG: the configs that NVIDIA's device plugin and MIG manager read."""
