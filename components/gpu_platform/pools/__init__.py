"""The nodes of each pool, and the labels that we put on them."""
