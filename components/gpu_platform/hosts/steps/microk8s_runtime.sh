readonly containerd_template=/var/snap/microk8s/current/args/containerd-template.toml

check_microk8s_runtime() {
  grep -qs 'runtimes\.nvidia-container-runtime' "$root$containerd_template" ||
    die "$containerd_template is missing or has no runtime nvidia-container-runtime: install MicroK8s first"
}

apply_microk8s_runtime() {
  local text
  text=$(sed -E 's/^(\s*default_runtime_name = ).*/\1"nvidia-container-runtime"/' "$root$containerd_template")
  edit "$containerd_template" "$text" containerd
}

finish_microk8s_runtime() { if_pending containerd restart snap.microk8s.daemon-containerd; }
