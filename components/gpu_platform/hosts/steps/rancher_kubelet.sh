apply_rancher_kubelet() {
  put "/etc/rancher/$rancher/config.yaml.d/50-gpu-platform-kubelet.yaml" "$kubelet_file" rancher
}

finish_rancher_kubelet() { if_pending rancher restart "$rancher" "$rancher-server" "$rancher-agent"; }
