"""The versions of resource.k8s.io, which differ in shape and in the clusters that serve them."""

from gpu_platform.core.versions import older

GROUP = "resource.k8s.io"
FIRST_KUBERNETES = "1.32"
STABLE_KUBERNETES = "1.34"


def served_versions(kubernetes: str) -> tuple[str, ...]:
    """Best first. Before 1.34 they also need a feature gate; from 1.34 the beta ones are off by default."""
    if older(kubernetes, "1.33"):
        return ("v1beta1",)
    return ("v1beta2", "v1beta1") if older(kubernetes, STABLE_KUBERNETES) else ("v1",)
