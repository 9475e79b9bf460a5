"""Where each distribution keeps containerd, as the variables that the toolkit container reads."""

_K3S_SOCKET = "/run/k3s/containerd/containerd.sock"
_MICROK8S = "/var/snap/microk8s"

TOOLKIT_VARIABLES = {
    # Not config.toml.tmpl: k3s would then drop its own CNI settings.
    "k3s": {
        "CONTAINERD_SOCKET": _K3S_SOCKET,
        "CONTAINERD_CONFIG": "/var/lib/rancher/k3s/agent/etc/containerd/config.toml",
    },
    "rke2": {
        "CONTAINERD_SOCKET": _K3S_SOCKET,
        "CONTAINERD_CONFIG": "/var/lib/rancher/rke2/agent/etc/containerd/config.toml",
    },
    # Only a node list can name k0s: a stack cannot, since k0s also moves the kubelet's folder.
    "k0s": {"CONTAINERD_SOCKET": "/run/k0s/containerd.sock", "CONTAINERD_CONFIG": "/etc/k0s/containerd.d/nvidia.toml"},
    "microk8s": {
        "CONTAINERD_SOCKET": f"{_MICROK8S}/common/run/containerd.sock",
        "CONTAINERD_CONFIG": f"{_MICROK8S}/current/args/containerd-template.toml",
        "RUNTIME_CONFIG_SOURCE": f"file={_MICROK8S}/current/args/containerd.toml",
    },
}
