"""The /metrics pages of simulated programs. Names and labels are upstream's; the readings are made up."""
