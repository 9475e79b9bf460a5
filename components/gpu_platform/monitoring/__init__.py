"""GPU monitoring: the exporter, Prometheus, and alerts and dashboards made for what the cards really export."""
