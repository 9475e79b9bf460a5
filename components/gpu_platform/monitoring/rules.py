"""The rules about the exporter, Prometheus and the queries."""

from gpu_platform.monitoring import exporter_rules, query_rules, scrape_rules

RULES = (*exporter_rules.RULES, *scrape_rules.RULES, *query_rules.RULES)
