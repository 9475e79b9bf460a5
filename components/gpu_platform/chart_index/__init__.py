"""The keys and types of each supported chart version, and the rules that check values against them."""
