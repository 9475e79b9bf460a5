"""An alert as plain data, for whichever service evaluates it."""

from typing import Literal, NamedTuple

AlertSeverity = Literal["critical", "warning", "info"]


class Alert(NamedTuple):
    name: str
    expr: str  # PromQL
    duration: int  # Whole minutes for which `expr` must hold; 0 fires at once.
    severity: AlertSeverity
    summary: str  # May use Prometheus's {{ $labels.name }}.
    runbook: str  # A URL, or a path in this project's docs.
