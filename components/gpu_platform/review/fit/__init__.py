"""Will this workload run here? `verdicts.fits` answers it, and `rules` reports the answers."""
