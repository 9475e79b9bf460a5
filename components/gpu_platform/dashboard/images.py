"""What the dashboard's images listen on."""

from gpu_platform.core.versions import older

FRONTEND = "vc-dashboard-frontend"
BACKEND = "vc-dashboard-backend"
COMBINED = ("vc-dashboard", "volcano-dashboard")  # After v0.2.0 one container serves both.
BACKEND_PORT = 3001


def runs_as_root(tag: str) -> bool:
    return older(tag, "0.1.1")


def frontend_port(tag: str) -> int:
    return 80 if runs_as_root(tag) else 8080
