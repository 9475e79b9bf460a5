"""The rules that compare values with the index."""

from gpu_platform.chart_index.unknown_keys import values_are_read_by_the_chart
from gpu_platform.chart_index.wrong_types import env_values_are_text, values_have_the_type_that_the_chart_uses

RULES = (values_are_read_by_the_chart, values_have_the_type_that_the_chart_uses, env_values_are_text)
